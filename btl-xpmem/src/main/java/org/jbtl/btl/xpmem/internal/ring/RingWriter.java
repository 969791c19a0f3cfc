package org.jbtl.btl.xpmem.internal.ring;

import static org.jbtl.btl.xpmem.internal.ring.RingLayout.CONSUMED;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.HEADER_BYTES;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.PADDING;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.RECORDS;

import org.jbtl.mpool.internal.Raw;

/** The producing end of a {@link RingLayout} over zeroed memory. One thread at a time. */
public final class RingWriter {
  /** What {@link #claim} returns when the ring is full. */
  public static final long FULL = 0;

  /**
   * The writer stops to look ahead at least this often. Were that only once a lap, the JIT would
   * compile every send without it, and then again.
   */
  private static final int STRETCH = 8 * 1024;

  private final long base;
  private final int capacity;
  private final int lapShift;
  private long position;
  private long limit;

  /** Records may run up to here with no thought of the reader or of the ring's end. */
  private long clearUntil;

  private long claimedHeader;
  private long claimedEnd;

  public RingWriter(long base, int capacity) {
    this.base = base;
    this.capacity = capacity;
    this.lapShift = Integer.numberOfTrailingZeros(capacity);
    this.limit = capacity;
  }

  /** Returns the address for a payload of at most {@link RingLayout#maxMessage}, or FULL. */
  public long claim(int tag, int length) {
    int bytes = RingLayout.recordBytes(offset(position), length);
    if (position + bytes > clearUntil) {
      if (!makeRoom(length)) {
        return FULL;
      }
      bytes = RingLayout.recordBytes(offset(position), length);
    }
    claimedHeader = RingLayout.header(stamp(position), tag, length);
    claimedEnd = position + bytes;
    // Old payload may happen to look like the next header. Loading it hits this core's cache, where
    // clearing it every time would take the line from the reader. It is done here so that nothing
    // comes between the stores of payload and header, while the reader competes for their line.
    if (RingLayout.stamp(Raw.getLong(address(claimedEnd))) == stamp(claimedEnd)) {
      Raw.putLong(address(claimedEnd), RingLayout.header(~stamp(claimedEnd), 0, 0));
    }
    return address(position) + HEADER_BYTES;
  }

  /** Makes the last claim visible to the reader. */
  public void publish() {
    Raw.putLongRelease(address(position), claimedHeader);
    position = claimedEnd;
  }

  private boolean makeRoom(int length) {
    int toEnd = capacity - offset(position);
    int padding = RingLayout.recordBytes(offset(position), length) > toEnd ? toEnd : 0;
    int bytes = RingLayout.recordBytes(offset(position + padding), length);
    if (position + padding + bytes > limit) {
      // The reader's word comes from another process: it cannot have read what was not written.
      limit = Math.min(Raw.getLongAcquire(base + CONSUMED), position) + capacity;
      if (position + padding + bytes > limit) {
        return false;
      }
    }
    if (padding > 0) {
      Raw.putLongRelease(address(position), RingLayout.header(stamp(position), 0, PADDING));
      position += padding;
    }
    clearUntil = Math.min(limit, position + Math.min(STRETCH, capacity - offset(position)));
    return true;
  }

  private int offset(long at) {
    return (int) at & (capacity - 1);
  }

  private long address(long at) {
    return base + RECORDS + offset(at);
  }

  private int stamp(long at) {
    return (int) (at >>> lapShift) + 1;
  }
}
