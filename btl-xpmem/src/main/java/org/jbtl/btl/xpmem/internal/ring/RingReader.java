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

  private final long base;
  private final int capacity;
  private long lapStart;
  private int offset;
  private int stamp = 1;
  private int reportAt;

  public RingReader(long base, int capacity) {
    this.base = base;
    this.capacity = capacity;
    this.reportAt = capacity / REPORTS_PER_LAP;
  }

  /** Returns the next message's tag and length as a header that is not negative; or why not. */
  public long peek() {
    long header = Raw.getLongAcquire(base + RECORDS + offset);
    return RingLayout.stamp(header) == stamp ? accept(header) : EMPTY;
  }

  /** Returns the address of the payload that {@link #peek} found. */
  public long payload() {
    return base + RECORDS + offset + HEADER_BYTES;
  }

  /** Gives the record that {@link #peek} found back to the writer. */
  public void consume(long header) {
    offset += RingLayout.recordBytes(offset, RingLayout.length(header));
    if (offset >= reportAt) {
      report();
    }
  }

  private long accept(long header) {
    int length = RingLayout.length(header);
    if (length <= RingLayout.maxMessage(capacity) && HEADER_BYTES + length <= capacity - offset) {
      return header & 0xFFFFFFFFL;
    }
    if (length != PADDING || offset == 0) {
      return CORRUPT;
    }
    offset = capacity;
    report();
    return peek();
  }

  private void report() {
    if (offset == capacity) {
      lapStart += capacity;
      offset = 0;
      stamp++;
    }
    reportAt = Math.min(capacity, offset + capacity / REPORTS_PER_LAP);
    Raw.putLongRelease(base + CONSUMED, lapStart + offset);
  }
}
