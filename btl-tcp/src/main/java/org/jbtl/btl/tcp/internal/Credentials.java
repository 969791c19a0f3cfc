package org.jbtl.btl.tcp.internal;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Who this rank is, and its proofs that it knows the job's secret. A proof is an HMAC over both
 * sides' nonces and ranks, so it reveals nothing and is of no use on another connection.
 */
final class Credentials {
  private static final String ALGORITHM = "HmacSHA256";
  private static final byte NO_VERDICT = 0;

  /** What the two sides of one handshake have said. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Transcript(
      int caller, int listener, byte role, byte[] callerNonce, byte[] listenerNonce) {}

  final long job;
  final int rank;
  private final byte[] secret;
  private @Nullable Mac mac;

  Credentials(long job, int rank, byte[] secret) {
    this.job = job;
    this.rank = rank;
    this.secret = secret;
  }

  /** Returns the keyed HMAC. The first call loads the security providers, which takes a while. */
  synchronized Mac mac() {
    if (mac == null) {
      try {
        Mac created = Mac.getInstance(ALGORITHM);
        created.init(new SecretKeySpec(secret, ALGORITHM));
        mac = created;
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("every Java platform has " + ALGORITHM, e);
      }
    }
    return mac;
  }

  byte[] callerProof(Transcript transcript) {
    return listenerProof(transcript, NO_VERDICT);
  }

  synchronized byte[] listenerProof(Transcript transcript, byte answer) {
    Mac keyed = mac();
    keyed.update(
        ByteBuffer.allocate(10)
            .putInt(transcript.caller)
            .putInt(transcript.listener)
            .put(transcript.role)
            .put(answer)
            .flip());
    keyed.update(transcript.callerNonce);
    return keyed.doFinal(transcript.listenerNonce);
  }

  /** Compares the rest of a record with a proof, in constant time. */
  static boolean endsWith(ByteBuffer record, byte[] proof) {
    byte[] offered = new byte[record.remaining()];
    record.get(offered);
    return MessageDigest.isEqual(offered, proof);
  }
}
