package org.jbtl.btl.efa.internal;

import java.util.ArrayDeque;
import org.jbtl.btl.Job;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Port;

/**
 * Decides which transfers the provider carries, and encodes their completion data: the value above
 * as many bits as the sender's rank needs. Data that does not fit follows in a message.
 */
final class NativeRma {
  /** The word for completion data that has to go in a message; it would need all 64 bits. */
  static final long NO_DATA = -1;

  private final EfaModule module;
  private final boolean verifying;
  private final long minVerified;
  private final int rankBits;
  private final int dataCredits;
  private final ArrayDeque<RdmaOperation> idle = new ArrayDeque<>();

  NativeRma(EfaModule module, Job job) {
    this.module = module;
    this.verifying = job.parameters().get(EfaParameters.VERIFY_KEYS);
    this.minVerified = job.parameters().get(EfaParameters.MIN_VERIFIED_SIZE);
    this.rankBits = Integer.SIZE - Integer.numberOfLeadingZeros(job.peers().size() - 1);
    this.dataCredits = Port.REMOTE_COMPLETIONS / job.peers().size();
  }

  /** Returns whether both sides have the native operation. */
  boolean offers(EfaEndpoint endpoint, Transfer.Kind kind) {
    long local = module.ownAddress.capabilities();
    long remote = endpoint.peerAddress.capabilities();
    boolean reads = (local & Fi.READ) != 0 && (remote & Fi.REMOTE_READ) != 0;
    return switch (kind) {
      case GET -> reads;
      case PUT -> reads && (local & Fi.WRITE) != 0 && (remote & Fi.REMOTE_WRITE) != 0;
      case ATOMIC -> reads && (local & remote & Fi.ATOMIC) != 0;
    };
  }

  /** Starts a transfer, or returns false if it is better or only possible in messages. */
  boolean start(EfaEndpoint endpoint, Transfer transfer) {
    if (!offers(endpoint, transfer.kind())) {
      return false;
    }
    boolean doubtful = false;
    for (int i = 0; i < transfer.remoteCount(); i++) {
      if (!KeyDirectory.isIntact(transfer.key(i))) {
        return false;
      }
      doubtful |=
          verifying
              && !transfer.key(i).isTrusted()
              && KeyDirectory.epochOf(transfer.key(i)) != endpoint.vouchedEpoch();
    }
    if (doubtful && transfer.length() < minVerified) {
      return false;
    }
    // A misaligned word goes to the target, which says what is wrong with it.
    if (transfer.kind() == Transfer.Kind.ATOMIC
        && (transfer.key(0).address() + transfer.remoteOffset(0)) % transfer.length() != 0) {
      return false;
    }
    RdmaOperation operation = idle.isEmpty() ? new RdmaOperation(module) : idle.pop();
    return operation.start(endpoint, transfer, doubtful);
  }

  void recycle(RdmaOperation operation) {
    idle.push(operation);
  }

  /**
   * Returns the word that carries {@code data} with a write and reserves room for it, if it can.
   */
  long encode(EfaEndpoint endpoint, long data) {
    int bytes = Math.min(module.ownAddress.dataBytes(), endpoint.peerAddress.dataBytes());
    int room = Math.min(Byte.SIZE * bytes, Long.SIZE - 1) - rankBits;
    return room > 0 && data >>> room == 0 && endpoint.reserveData(dataCredits)
        ? data << rankBits | module.job().self().rank()
        : NO_DATA;
  }

  int sourceOf(long word) {
    return (int) word & ((1 << rankBits) - 1);
  }

  long dataOf(long word) {
    // Providers leave the bytes beyond their width undefined.
    return (word & (-1L >>> (Long.SIZE - Byte.SIZE * module.ownAddress.dataBytes()))) >>> rankBits;
  }
}
