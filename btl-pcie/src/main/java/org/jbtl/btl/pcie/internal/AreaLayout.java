package org.jbtl.btl.pcie.internal;

import java.nio.ByteOrder;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.internal.Raw;

/**
 * The area in which one rank hears from one peer. Only the peer writes it, and only the owner reads
 * it, so nothing crosses the link but plain stores. Every word is 64 bits, little-endian.
 *
 * <pre>
 *     0  acknowledgement  messages (low half) and buffer bytes that the peer has consumed
 *   128  heartbeat        changes for as long as the peer's process runs
 *   136  farewell         why the peer will write no more, or 0
 *   256  grants           120 of 32 bytes; see {@link Grants}
 *  4096  FIFO             {@code entries} of 64 bytes
 *        buffers          {@code bufferBytes}, handed out in address order in whole cache lines
 *
 *  FIFO entry   0  header: length (bits 0-23), tag (24-31), stamp (32-63); stored last
 *               8  a message of up to 56 bytes, or else the offset of its buffer
 * </pre>
 *
 * <p>The stamp numbers the message, so nobody clears an entry, and a short message moves one cache
 * line. It starts from the job's id, so another job's entries are never taken for messages.
 *
 * @param entries a power of two
 * @param bufferBytes a power of two
 */
record AreaLayout(int entries, int bufferBytes) {
  /** Covers this layout, and how each driver divides its hardware. */
  static final int VERSION = 2;

  static final int ACKNOWLEDGEMENT = 0;
  static final int HEARTBEAT = 128;
  static final int FAREWELL = 136;
  static final int GRANT_TABLE = 256;
  static final int GRANTS = 120;
  static final int FIFO = 4096;
  static final int LINE = 64;
  static final int ENTRY_BODY = 8;
  static final int INLINE_BYTES = LINE - ENTRY_BODY;

  /**
   * Less than a quarter of the buffers awaits acknowledgement once the reader has caught up, and
   * less than one message is skipped at their end; so a message of a quarter always finds room.
   */
  static final int MESSAGES_PER_BUFFER = 4;

  /** Not zero, so that a header which has been wiped is not taken for one that is yet to come. */
  static final long UNUSED_HEADER = 0x5555_5555_5555_5555L;

  private static final int LEAST_ENTRIES = 16;
  private static final int LEAST_BUFFER_BYTES = 8192;
  private static final boolean LITTLE_ENDIAN =
      ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

  /** Returns the layout that the user asks for. */
  static AreaLayout wantedBy(Parameters values) {
    return new AreaLayout(
        Integer.highestOneBit(values.get(PcieParameters.FIFO_ENTRIES)),
        Integer.highestOneBit(values.get(PcieParameters.BUFFER_SIZE).intValue()));
  }

  /** Reads a word of this rank's area, and then sees all that was written before it. */
  static long read(long address) {
    return ordered(Raw.getLongAcquire(address));
  }

  /** Writes a word of a peer's area, after all that was written before. */
  static void write(long address, long value) {
    Raw.putLongRelease(address, ordered(value));
  }

  /** Returns the stamp of the message with this number. It is never that of an unused entry. */
  static int stamp(int number, int salt) {
    return (number + salt) | Integer.MIN_VALUE;
  }

  static long header(int stamp, int tag, int length) {
    return (long) stamp << 32 | (long) tag << 24 | length;
  }

  static int stampOf(long header) {
    return (int) (header >>> 32);
  }

  static int tagOf(long header) {
    return (int) header >>> 24;
  }

  static int lengthOf(long header) {
    return (int) header & 0xFF_FFFF;
  }

  /** Returns the size of the buffer for a message that does not fit in its entry. */
  static int footprint(int length) {
    return (length + LINE - 1) & -LINE;
  }

  /** Returns where a buffer starts, given how many bytes have been handed out before it. */
  int place(int position, int footprint) {
    int left = bufferBytes - bufferOffset(position);
    return footprint <= left ? position : position + left;
  }

  int bufferOffset(int position) {
    return position & (bufferBytes - 1);
  }

  /** Returns the offset of the buffers in the area. */
  long buffers() {
    return FIFO + (long) entries * LINE;
  }

  /** Returns the size of the area: whole pairs of cache lines, as prefetchers fetch them. */
  long bytes() {
    return buffers() + bufferBytes;
  }

  int longestMessage() {
    return bufferBytes / MESSAGES_PER_BUFFER;
  }

  /** Returns this layout, reduced towards {@code limit} bytes for as long as it stays useful. */
  AreaLayout shrunkTo(long limit) {
    boolean fewer = entries > LEAST_ENTRIES;
    boolean smaller = bufferBytes > LEAST_BUFFER_BYTES;
    if (bytes() <= limit || !(fewer || smaller)) {
      return this;
    }
    return smaller && (!fewer || bufferBytes > 4L * entries * LINE)
        ? new AreaLayout(entries, bufferBytes / 2).shrunkTo(limit)
        : new AreaLayout(entries / 2, bufferBytes).shrunkTo(limit);
  }

  /** Wipes out whatever an earlier job left in an area. Buffers are never read unannounced. */
  void clear(long area) {
    Raw.ALL.asSlice(area, FIFO).fill((byte) 0);
    Raw.ALL.asSlice(area + FIFO, buffers() - FIFO).fill((byte) UNUSED_HEADER);
  }

  private static long ordered(long word) {
    return LITTLE_ENDIAN ? word : Long.reverseBytes(word);
  }
}
