package org.jbtl.btl.xpmem.internal.ring;

import static org.jbtl.btl.xpmem.internal.ring.RingLayout.CONSUMED;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.HEADER_BYTES;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.PADDING;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.RECORDS;

import org.jbtl.mpool.internal.Raw;

/** The consuming end of a {@link RingLayout}. It never waits. One thread at a time. */
public final class RingReader {
  /** What {@link #peek} returns when no message is ready. */
  public static final long EMPTY = -1;

  /** What {@link #peek} returns when the next record does not fit in the ring. */
  public static final long CORRUPT = -2;

  private static final int REPORTS_PER_LAP = 8;

  /** Marks what {@link #peek} returns for a message in a tray. */
  private static final long IN_TRAY = 1L << 33;

  private final long base;
  private final long ringEnd;
  private final int capacity;
  private final int maxMessage;
  private final Trays trays;
  private int stamp = RingLayout.FIRST_STAMP;
  private int peekedTray;
  private long cursor;
  private long lapPosition;
  private long reportAt;

  /** Early reports show the JIT that path before it compiles the reader without it. */
  private int stretch = RingLayout.CACHE_LINE;

  public RingReader(long base, int capacity, Trays trays) {
    this.base = base;
    this.trays = trays;
    this.capacity = capacity;
    this.maxMessage = RingLayout.maxMessage(capacity);
    this.cursor = base + RECORDS;
    this.ringEnd = cursor + capacity;
    trays.attach(base, capacity, false);
  }

  /** Returns the next message's tag and length as a header that is not negative; or why not. */
  public long peek() {
    long header = Raw.getLongAcquire(cursor);
    if (RingLayout.stamp(header) != stamp) {
      return EMPTY;
    }
    int length = RingLayout.length(header);
    // One branch for both: the JIT drops one that it has never seen taken, and starts again.
    return ((maxMessage - length) | (int) (ringEnd - HEADER_BYTES - cursor - length)) >= 0
        ? header & (IN_TRAY - 1)
        : passOver(header);
  }

  /** Returns the address of the payload that {@link #peek} found. */
  public long payload(long header) {
    return header < IN_TRAY
        ? cursor + HEADER_BYTES
        : trays.payload(peekedTray, RingLayout.length(header));
  }

  /** Gives the record that {@link #peek} found back to the writer. */
  public void consume(long header) {
    if (header < IN_TRAY) {
      cursor = RingLayout.recordEnd(cursor, RingLayout.length(header), RingLayout.half(header));
    } else {
      cursor = RingLayout.recordEnd(cursor, 0, RingLayout.half(header));
      trays.keep(peekedTray);
    }
    if (cursor >= reportAt) {
      report();
    }
  }

  private long passOver(long header) {
    if (RingLayout.namesTray(header)) {
      int length = RingLayout.lengthInTray(header);
      peekedTray = Trays.translate(RingLayout.tray(header));
      return length <= maxMessage && trays.mayArrive(peekedTray, length)
          ? IN_TRAY | RingLayout.header(RingLayout.half(header), RingLayout.tag(header), length)
          : CORRUPT;
    }
    if (RingLayout.length(header) != PADDING || cursor == base + RECORDS) {
      return CORRUPT;
    }
    cursor = ringEnd;
    report();
    return peek();
  }

  private void report() {
    if (cursor == ringEnd) {
      lapPosition += capacity;
      cursor = base + RECORDS;
      stamp += RingLayout.STAMP_STEP;
    }
    stretch = Math.min(capacity / REPORTS_PER_LAP, stretch + stretch / 2);
    reportAt = Math.min(ringEnd, cursor + stretch);
    Raw.putLongRelease(base + CONSUMED, lapPosition + cursor - (base + RECORDS));
  }
}
