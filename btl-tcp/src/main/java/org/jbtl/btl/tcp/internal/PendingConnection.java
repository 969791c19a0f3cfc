package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jbtl.btl.tcp.internal.Credentials.Transcript;
import org.jbtl.mpool.internal.Entropy;
import org.jspecify.annotations.Nullable;

/** The listening side of a handshake. Until its proof is checked, a caller affects nothing. */
final class PendingConnection extends Handshake {
  final long arrivedAt;
  private final ConnectionManager manager;
  private final Acceptor acceptor;
  private final byte[] nonce = Entropy.bytes(Wire.NONCE_BYTES);
  private @Nullable Transcript proven;

  PendingConnection(ConnectionManager manager, Acceptor acceptor, SocketChannel channel) {
    super(channel);
    this.manager = manager;
    this.acceptor = acceptor;
    this.arrivedAt = manager.now();
  }

  void greet() throws IOException {
    manager.sockets.configure(channel, channel.socket().getInetAddress());
    manager.watch(channel, SelectionKey.OP_READ, this);
    send(
        ByteBuffer.allocate(Wire.GREETING_BYTES)
            .putInt(Wire.MAGIC)
            .putInt(Wire.VERSION)
            .putLong(manager.credentials.job)
            .putInt(manager.credentials.rank)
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
      acceptor.turnAway(this, String.valueOf(e.getMessage()));
    }
  }

  private void judge(ByteBuffer hello) throws IOException {
    Credentials credentials = manager.credentials;
    int magic = hello.getInt();
    Transcript said =
        new Transcript(hello.getInt(), credentials.rank, hello.get(), nonceIn(hello), nonce);
    if (magic != Wire.MAGIC || !Credentials.endsWith(hello, credentials.callerProof(said))) {
      throw new ProtocolException("it does not know the job's secret");
    }
    Connection connection = manager.connection(said.caller());
    if (connection != null) {
      answer(connection, said);
    } else if (proven == null && manager.introduce(said.caller())) {
      proven = said;
      acceptor.hold(this);
    } else {
      throw new ProtocolException("rank " + said.caller() + " has not been added as a peer");
    }
  }

  void answerIfAdded() {
    Transcript said = Objects.requireNonNull(proven);
    Connection connection = manager.connection(said.caller());
    try {
      if (connection != null) {
        answer(connection, said);
      }
    } catch (IOException e) {
      acceptor.turnAway(this, String.valueOf(e.getMessage()));
    }
  }

  private void answer(Connection connection, Transcript said) throws IOException {
    boolean accepted = connection.accepts(said.role(), said.callerNonce());
    byte answer = accepted ? Wire.ACCEPT : Wire.YIELD;
    send(
        ByteBuffer.allocate(Wire.VERDICT_BYTES)
            .put(answer)
            .put(manager.credentials.listenerProof(said, answer)));
    acceptor.forget(this);
    if (accepted) {
      connection.admit(channel, said.role(), said.callerNonce());
    } else {
      Sockets.close(channel);
    }
  }
}
