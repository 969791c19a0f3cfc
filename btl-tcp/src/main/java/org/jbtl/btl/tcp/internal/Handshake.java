package org.jbtl.btl.tcp.internal;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * One side of a connection that has yet to be trusted. Guarded by the connection manager's lock.
 */
abstract class Handshake implements ConnectionManager.Watcher {
  final SocketChannel channel;
  private @Nullable ByteBuffer partial;

  Handshake(SocketChannel channel) {
    this.channel = channel;
  }

  /** Returns the next record once it is whole. It never reads further: frames may follow. */
  final @Nullable ByteBuffer receive(int length) throws IOException {
    ByteBuffer record = partial == null ? ByteBuffer.allocate(length) : partial;
    if (channel.read(record) < 0) {
      throw new EOFException("the other side hung up");
    }
    partial = record.hasRemaining() ? record : null;
    return partial == null ? record.flip() : null;
  }

  /** Sends what was put in {@code record}, which a new socket's buffer always has room for. */
  final void send(ByteBuffer record) throws IOException {
    channel.write(record.flip());
    if (record.hasRemaining()) {
      throw new IOException("the kernel has no room for a handshake");
    }
  }

  static byte[] nonceIn(ByteBuffer record) {
    byte[] nonce = new byte[Wire.NONCE_BYTES];
    record.get(nonce);
    return nonce;
  }
}
