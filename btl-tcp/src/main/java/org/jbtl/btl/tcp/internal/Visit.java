package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jbtl.btl.tcp.internal.Credentials.Transcript;
import org.jbtl.mpool.internal.Entropy;

/** The listening side of a handshake. Until its proof is checked, a caller affects nothing. */
final class Visit extends Handshake {
  final long arrivedAt;
  private final Steward steward;
  private final Reception reception;
  private final byte[] nonce = Entropy.bytes(Wire.NONCE_BYTES);

  Visit(Steward steward, Reception reception, SocketChannel channel) {
    super(channel);
    this.steward = steward;
    this.reception = reception;
    this.arrivedAt = steward.now();
  }

  void greet() throws IOException {
    steward.sockets.configure(channel, channel.socket().getInetAddress());
    steward.watch(channel, SelectionKey.OP_READ, this);
    send(
        ByteBuffer.allocate(Wire.GREETING_BYTES)
            .putInt(Wire.MAGIC)
            .putInt(Wire.VERSION)
            .putLong(steward.credentials.job)
            .putInt(steward.credentials.rank)
            .put(nonce));
  }

  @Override
  public void ready() {
    try {
      ByteBuffer hello = receive(Wire.HELLO_BYTES);
      if (hello != null) {
        judge(hello);
      }
    } catch (IOException e) {
      reception.turnAway(this, String.valueOf(e.getMessage()));
    }
  }

  private void judge(ByteBuffer hello) throws IOException {
    Credentials credentials = steward.credentials;
    int magic = hello.getInt();
    Transcript said =
        new Transcript(hello.getInt(), credentials.rank, hello.get(), nonceIn(hello), nonce);
    if (magic != Wire.MAGIC || !Credentials.endsWith(hello, credentials.callerProof(said))) {
      throw new ProtocolException("it does not know the job's secret");
    }
    Link link = steward.link(said.caller());
    if (link == null) {
      throw new ProtocolException("rank " + said.caller() + " has not been added as a peer");
    }
    boolean accepted = link.accepts(said.role(), said.callerNonce());
    byte verdict = accepted ? Wire.ACCEPT : Wire.YIELD;
    send(
        ByteBuffer.allocate(Wire.VERDICT_BYTES)
            .put(verdict)
            .put(credentials.listenerProof(said, verdict)));
    reception.forget(this);
    if (accepted) {
      link.admit(channel, said.role(), said.callerNonce());
    } else {
      Sockets.close(channel);
    }
  }
}
