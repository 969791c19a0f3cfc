package org.jbtl.launch.internal.local;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/**
 * The connection between a rank and the launcher. Each frame is a kind (1 byte), a number (4), a
 * length (4) and that many bytes. One thread receives; any may send. An interrupt of either closes
 * the link.
 */
final class ControlSocket implements AutoCloseable {
  static final int VERSION = 2;

  /** Rank to launcher, first of all. Number: the rank. Body: {@link #VERSION} as one byte. */
  static final byte HELLO = 1;

  /** Rank to launcher. Answer: {@link #JOINED}. */
  static final byte JOIN = 2;

  /** Rank to launcher. Body: its part. Answer: {@link #PART} for each rank, or {@link #FAILED}. */
  static final byte GATHER = 3;

  /** Rank to launcher. Answer: {@link #LEFT}. */
  static final byte LEAVE = 4;

  /** Rank to launcher. Number: the status. Body: the report. The answer is a signal. */
  static final byte ABORT = 5;

  static final byte JOINED = 6;
  static final byte LEFT = 7;
  static final byte PART = 8;

  /** Launcher to rank. Body: the reason. */
  static final byte FAILED = 9;

  /**
   * Rank to launcher, with no answer. Body: since (8), until (8), balance (8) and the waits, of a
   * stall.
   */
  static final byte STALL = 10;

  static final byte[] EMPTY = {};

  private static final int HEADER_BYTES = 9;
  private static final int MAX_BODY = 64 << 20;

  @SuppressWarnings("ArrayRecordComponent") // frames are never compared
  record Frame(byte kind, int number, byte[] body) {}

  private final SocketChannel channel;
  private final DataInputStream in;

  ControlSocket(SocketChannel channel) {
    this.channel = channel;
    in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
  }

  synchronized void send(byte kind, int number, byte[] body) throws IOException {
    checkLength(body.length);
    ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + body.length);
    frame.put(kind).putInt(number).putInt(body.length).put(body).flip();
    while (frame.hasRemaining()) {
      channel.write(frame);
    }
  }

  Frame receive() throws IOException {
    byte kind = in.readByte();
    int number = in.readInt();
    byte[] body = new byte[checkLength(in.readInt())];
    in.readFully(body);
    return new Frame(kind, number, body);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static int checkLength(int length) throws IOException {
    if (length < 0 || length > MAX_BODY) {
      throw new IOException("a message of " + length + " bytes exceeds the limit of " + MAX_BODY);
    }
    return length;
  }
}
