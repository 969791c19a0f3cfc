package org.jbtl.btl.tcp.internal;

/**
 * What travels on a connection. It opens with three records, in network byte order:
 *
 * <pre>
 * greeting, from the listener   magic 4 | version 4 | job 8 | rank 4 | nonce 16
 * hello, from the caller        magic 4 | rank 4 | role 1 | nonce 16 | proof 32
 * verdict, from the listener    code 1 | proof 32
 * </pre>
 *
 * <p>A sentinel connection then stays silent. A data connection carries frames, each a 64-bit word
 * in native byte order and the message:
 *
 * <pre>
 * 63        40 39   32 31            0
 * |   mark    |  tag  |    length    |
 * </pre>
 */
final class Wire {
  static final int VERSION = 1;
  static final int MAGIC = 0x6A62746C; // "jbtl"

  static final int NONCE_BYTES = 16;
  static final int PROOF_BYTES = 32;
  static final int GREETING_BYTES = 20 + NONCE_BYTES;
  static final int HELLO_BYTES = 9 + NONCE_BYTES + PROOF_BYTES;
  static final int VERDICT_BYTES = 1 + PROOF_BYTES;

  /** A hello's role: the connection that only the kernels talk on. */
  static final byte SENTINEL = 'S';

  /** A hello's role: the connection for frames. It repeats the nonce of its sentinel. */
  static final byte DATA = 'D';

  static final byte ACCEPT = 'A';

  /** The verdict for the loser when two ranks call each other at once. */
  static final byte YIELD = 'Y';

  static final int FRAME_HEADER = Long.BYTES;

  /** Stands where a frame would, to say that the sender closes on purpose. */
  static final long CLOSE = 0xB7E0FFL << 40;

  private static final long MARK = 0xB7F4A3L;

  private Wire() {}

  static long frame(int tag, int length) {
    return MARK << 40 | (long) tag << 32 | length;
  }

  static boolean isFrame(long header) {
    return header >>> 40 == MARK;
  }

  static int tag(long header) {
    return (int) (header >>> 32) & 0xFF;
  }

  static long length(long header) {
    return header & 0xFFFF_FFFFL;
  }
}
