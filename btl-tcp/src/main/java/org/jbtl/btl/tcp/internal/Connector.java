package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import jdk.net.ExtendedSocketOptions;
import org.jbtl.btl.tcp.internal.Credentials.Transcript;
import org.jspecify.annotations.Nullable;

/**
 * The calling side of a handshake. The listener speaks first, so that a call to a stopped process
 * waits with nothing in flight, which is when keep-alive watches the host.
 */
final class Connector extends Handshake {
  final Route route;
  final byte[] nonce;
  private final ConnectionManager manager;
  private final Connection connection;
  private final byte role;
  private @Nullable Transcript transcript;
  private long greetedAt;

  Connector(ConnectionManager manager, Connection connection, Route route, byte role, byte[] nonce)
      throws IOException {
    super(SocketChannel.open(route.family()));
    this.manager = manager;
    this.connection = connection;
    this.route = route;
    this.role = role;
    this.nonce = nonce;
    try {
      manager.sockets.configure(channel, route.socketAddress().getAddress());
      boolean connected = channel.connect(route.socketAddress());
      manager.watch(channel, connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, this);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /** Returns whether the listener has claimed to be the peer. */
  boolean isGreeted() {
    return transcript != null;
  }

  long greetedAt() {
    return greetedAt;
  }

  void sayHello() throws IOException {
    send(
        ByteBuffer.allocate(Wire.HELLO_BYTES)
            .putInt(Wire.MAGIC)
            .putInt(manager.credentials.rank)
            .put(role)
            .put(nonce)
            .put(manager.credentials.callerProof(Objects.requireNonNull(transcript))));
  }

  @Override
  public void ready() {
    try {
      if (!channel.isConnected()) {
        if (channel.finishConnect()) {
          manager.watch(channel, SelectionKey.OP_READ, this);
        }
      } else if (transcript == null) {
        hearGreeting();
      } else {
        hearVerdict(transcript);
      }
    } catch (IOException e) {
      connection.onCallFailed(this, e);
    }
  }

  private void hearGreeting() throws IOException {
    ByteBuffer greeting = receive(Wire.GREETING_BYTES);
    if (greeting == null) {
      return;
    }
    if (greeting.getInt() != Wire.MAGIC
        || greeting.getInt() != Wire.VERSION
        || greeting.getLong() != manager.credentials.job
        || greeting.getInt() != connection.rank) {
      throw new ProtocolException("something else listens there");
    }
    transcript =
        new Transcript(manager.credentials.rank, connection.rank, role, nonce, nonceIn(greeting));
    greetedAt = manager.now();
    if (role == Wire.DATA) {
      sayHello();
    } else {
      connection.chooseCall();
    }
  }

  private void hearVerdict(Transcript said) throws IOException {
    ByteBuffer record = receive(Wire.VERDICT_BYTES);
    if (record == null) {
      return;
    }
    byte answer = record.get();
    if ((answer != Wire.ACCEPT && answer != Wire.YIELD)
        || !Credentials.endsWith(record, manager.credentials.listenerProof(said, answer))) {
      throw new ProtocolException("the listener does not know the job's secret");
    }
    // Until the verdict is acknowledged the listener sends no keep-alive, and would miss a cut
    // link.
    channel.setOption(ExtendedSocketOptions.TCP_QUICKACK, true);
    connection.onAnswer(this, answer == Wire.ACCEPT);
  }
}
