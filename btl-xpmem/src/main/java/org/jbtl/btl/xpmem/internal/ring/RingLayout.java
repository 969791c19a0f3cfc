package org.jbtl.btl.xpmem.internal.ring;

/**
 * The bytes of a single-producer, single-consumer ring.
 *
 * <pre>
 *   0  consumed: the reader's position, published in batches
 * 128  records, each either half a cache line or running to the end of one:
 *        header (8): the lap's stamp (31 bits) | whether it is half a line (1) | tag (8) | length (24)
 *        payload
 *      {@link Trays}
 * </pre>
 *
 * <p>The header is the ready flag: it is stored last and loaded first, so a short message moves one
 * cache line. It names the lap, so the reader never clears anything. A record never wraps; a
 * padding record ends each lap. A record whose payload lies in a tray has, in place of the length:
 * 3 (2 bits) | 0 (2) | the writer's number for the tray (4) | length (16).
 */
public final class RingLayout {
  static final int CONSUMED = 0;
  static final int RECORDS = 128;
  static final int HEADER_BYTES = 8;

  /** Unlike small numbers, old payload seldom looks like this. */
  static final int FIRST_STAMP = 0x5E3779B8;

  /** What each lap adds to the stamp. The bit below is {@link #half}. */
  static final int STAMP_STEP = 2;

  static final int PADDING = 0xFFFFFF;

  static final int MOST_TRAYS = 8;

  /** The longest payload that a record can name. */
  static final int MOST_IN_TRAY = 0xFFFF;

  private static final int TRAY_HEADROOM = 128;
  private static final int LEAST_WITH_TRAYS = 64 * 1024;
  private static final int IN_TRAY = 0xC;

  static final int CACHE_LINE = 64;
  private static final int HALF_LINE = CACHE_LINE / 2;

  private RingLayout() {}

  /** Returns the memory that a ring of {@code capacity} bytes, a power of two, takes. */
  public static long bytes(int capacity) {
    return RECORDS + (long) capacity + (long) trays(capacity) * trayBytes(capacity);
  }

  /** Together they hold at most half as much as their ring. */
  static int trays(int capacity) {
    return capacity < LEAST_WITH_TRAYS
        ? 0
        : Math.min(MOST_TRAYS, capacity / 2 / (trayBytes(capacity) - TRAY_HEADROOM));
  }

  /** Returns room for the longest data and a header. */
  static int trayBytes(int capacity) {
    return Math.min(maxMessage(capacity), MOST_IN_TRAY + 1) + TRAY_HEADROOM;
  }

  /** Returns the longest message; a quarter of the ring, so that reader and writer overlap. */
  public static int maxMessage(int capacity) {
    return capacity / 4;
  }

  /** Returns the address after a record, given 1 if it may end in the middle of a line, or 0. */
  static long recordEnd(long address, int length, int half) {
    return ((address + length + (HEADER_BYTES - 1)) | (CACHE_LINE - 1) >> half) + 1;
  }

  /** Returns 1 if a record fits half a line, or 0. */
  static int fitsHalf(int length) {
    return (length - (HALF_LINE - HEADER_BYTES + 1)) >>> 31;
  }

  static int half(long header) {
    return (int) (header >>> 32) & 1;
  }

  static long header(int stamp, int tag, int length) {
    return (long) stamp << 32 | Integer.toUnsignedLong(tag << 24 | length);
  }

  /** Returns what stands for the length of a message in a tray. */
  static int inTray(int tray, int length) {
    return IN_TRAY << 20 | tray << 16 | length;
  }

  static boolean namesTray(long header) {
    return length(header) >>> 20 == IN_TRAY;
  }

  static int tray(long header) {
    return (int) header >>> 16 & 0xF;
  }

  static int lengthInTray(long header) {
    return (int) header & MOST_IN_TRAY;
  }

  static int stamp(long header) {
    return (int) (header >>> 32) & -STAMP_STEP;
  }

  /** Returns the tag of the message with this header. */
  public static int tag(long header) {
    return (int) header >>> 24;
  }

  /** Returns the length of the message with this header. */
  public static int length(long header) {
    return (int) header & 0xFFFFFF;
  }
}
