package org.jbtl.btl.efa.internal;

import org.jbtl.mpool.internal.Raw;

/**
 * The header of every libfabric message: two 64-bit words, here with their lowest bits first.
 *
 * <pre>
 *  0  tag (8)  source rank (16)  receiver's token (40)
 *  8  acknowledged (32)  sequence (15)  control (1)  epoch (16)
 * 16  message
 * </pre>
 *
 * <p>The token is random for each module, so a frame that was meant for another job or an earlier
 * module does not have it. <i>Acknowledged</i> counts the receiver's messages and completion data
 * that the sender has delivered. A control frame has no message and takes no sequence number. The
 * epoch is that of the sender's {@link KeyDirectory}.
 */
final class Frame {
  /** Changes with any change to frames, addresses, completion data or keys. */
  static final int VERSION = 2;

  static final int HEADER_BYTES = 16;
  static final int MAX_WINDOW = 4096;
  static final int SEQUENCE_MASK = 0x7FFF;
  static final int TOKEN_BITS = 40;

  private static final int SOURCE_SHIFT = 8;
  private static final int TOKEN_SHIFT = Long.SIZE - TOKEN_BITS;
  private static final int SEQUENCE_SHIFT = 32;
  private static final long CONTROL = 1L << 47;
  private static final int EPOCH_SHIFT = 48;

  private Frame() {}

  /** Returns what stays the same in all frames from one rank to one module. */
  static long route(long token, int source) {
    return token << TOKEN_SHIFT | (long) source << SOURCE_SHIFT;
  }

  static void write(long frame, long route, int tag, int acknowledged, int sequence, int epoch) {
    Raw.putLong(frame, route | tag);
    Raw.putLong(
        frame + Long.BYTES,
        Integer.toUnsignedLong(acknowledged)
            | (long) (sequence & SEQUENCE_MASK) << SEQUENCE_SHIFT
            | (long) epoch << EPOCH_SHIFT);
  }

  static void writeControl(long frame, long route, int acknowledged) {
    Raw.putLong(frame, route);
    Raw.putLong(frame + Long.BYTES, Integer.toUnsignedLong(acknowledged) | CONTROL);
  }

  static int tag(long frame) {
    return (int) Raw.getLong(frame) & 0xFF;
  }

  static int source(long frame) {
    return (int) Raw.getLong(frame) >>> SOURCE_SHIFT & 0xFFFF;
  }

  static long token(long frame) {
    return Raw.getLong(frame) >>> TOKEN_SHIFT;
  }

  static int acknowledged(long frame) {
    return (int) Raw.getLong(frame + Long.BYTES);
  }

  static int sequence(long frame) {
    return (int) (Raw.getLong(frame + Long.BYTES) >>> SEQUENCE_SHIFT) & SEQUENCE_MASK;
  }

  static boolean isControl(long frame) {
    return (Raw.getLong(frame + Long.BYTES) & CONTROL) != 0;
  }

  static int epoch(long frame) {
    return (int) (Raw.getLong(frame + Long.BYTES) >>> EPOCH_SHIFT);
  }
}
