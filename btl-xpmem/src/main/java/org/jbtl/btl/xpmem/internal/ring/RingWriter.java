package org.jbtl.btl.xpmem.internal.ring;

import static org.jbtl.btl.xpmem.internal.ring.RingLayout.CACHE_LINE;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.CONSUMED;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.HEADER_BYTES;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.PADDING;
import static org.jbtl.btl.xpmem.internal.ring.RingLayout.RECORDS;

import java.lang.foreign.Arena;
import org.jbtl.mpool.internal.Memmove;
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

  /** Prepared lines help only while they stay in this core's first cache. */
  private static final int MOST_PREPARED = 32 * 1024;

  /** A single line is taken by {@link #publish}. More would only delay the next message. */
  private static final int LEAST_PREPARED = 2 * CACHE_LINE;

  /** A message that arrives meanwhile waits for this many bytes to be stored. */
  private static final int PREPARED_AT_ONCE = 1024;

  /** As the reader finishes a burst, its processor fetches about so much of what was prepared. */
  private static final int PREFETCHED = 1024;

  /** Leaves nothing of two numbers in 512. */
  private static final int NOT_NOW_AND_THEN = 0x1FE;

  /** Copied from, since the JDK's fill is a slow loop at these lengths. */
  private static final long ZEROS = Arena.global().allocate(STRETCH, CACHE_LINE).address();

  private final long base;
  private final long start;
  private final int capacity;
  private final Trays trays;
  private int stamp = RingLayout.FIRST_STAMP;

  /** The address of the next record. Positions count bytes over all laps instead. */
  private long cursor;

  private long lapPosition;

  /** The position up to which the reader is known to have left room. */
  private long limit;

  /** Records may end before this address with no thought of the reader or of the ring's end. */
  private long clearUntil;

  private int lastArrivals;

  /** Counts the claims since the last pause that followed an arrival. */
  private int turns;

  private long claimedHeader;
  private long claimedEnd;

  /** The cursor at the last pause, or a later address if {@link #prepare} has more to do. */
  private long restsAt;

  @SuppressWarnings("unused") // the JIT would drop a load that is not kept
  private long prefetched;

  private long lastPause;
  private long prepared;
  private long prepareUntil;
  private boolean expectsBurst;

  public RingWriter(long base, int capacity, Trays trays) {
    this.base = base;
    this.trays = trays;
    this.start = base + RECORDS;
    this.capacity = capacity;
    this.limit = capacity;
    this.cursor = start;
    trays.attach(base, capacity, true);
  }

  /**
   * Returns the address for a payload of at most {@link RingLayout#maxMessage}, or FULL.
   *
   * @param arrivals counts the messages that this rank has received from anyone. If it has changed
   *     since the last claim, ranks are taking turns, and do best with a line for each message. A
   *     stream does best with few lines.
   */
  public long claim(int tag, int length, int arrivals) {
    return trays.canCarry(length)
        ? claimTray(tag, length, arrivals)
        : claimRecord(tag, length, arrivals);
  }

  private long claimTray(int tag, int length, int arrivals) {
    if (claimRecord(tag, 0, arrivals) == FULL) {
      return FULL;
    }
    claimedHeader |= RingLayout.inTray(trays.next(), length);
    return trays.payload(trays.next(), length);
  }

  private long claimRecord(int tag, int length, int arrivals) {
    // Some turns pass for a stream, or the JIT would drop that branch and start again at the first.
    int turn = (arrivals ^ lastArrivals) * (~arrivals & NOT_NOW_AND_THEN);
    int mark = stamp | 1;
    long end = cursor + CACHE_LINE / 2;
    if ((turn | (RingLayout.fitsHalf(length) - 1)) != 0) {
      mark = stamp;
      end = RingLayout.recordEnd(cursor, length, 0);
      turns += (turn | -turn) >>> 31;
      lastArrivals = arrivals;
    }
    if (end >= clearUntil) {
      if (!makeRoom(length)) {
        return FULL;
      }
      end = RingLayout.recordEnd(cursor, length, mark & 1);
      mark = stamp | (mark & 1);
    }
    claimedHeader = RingLayout.header(mark, tag, length);
    claimedEnd = end;
    // Old payload may happen to look like the next header. Loading it hits this core's cache, where
    // clearing it every time would take the line from the reader. It is done here so that nothing
    // comes between the stores of payload and header, while the reader competes for their line.
    if (RingLayout.stamp(Raw.getLong(end)) == stamp) {
      Raw.putLong(end, RingLayout.header(~stamp, 0, 0));
    }
    return cursor + HEADER_BYTES;
  }

  /** Makes the last claim visible to the reader. */
  public void publish() {
    Raw.putLongRelease(cursor, claimedHeader);
    cursor = claimedEnd;
    if (RingLayout.half(claimedHeader) == 0) {
      // Takes the next line before the reader looks there. If the next message is written first, it
      // then crosses between the processors once, where it would twice.
      Raw.putLong(cursor, RingLayout.header(~stamp, 0, 0));
      // The next claim looks at the line after that, and its stores would wait for the load.
      prefetched = Raw.getLong(cursor, CACHE_LINE);
    }
    if (RingLayout.namesTray(claimedHeader)) {
      trays.send();
    }
  }

  /**
   * Uses an idle moment, with no claim open, to take cache lines back from the reader: as many as
   * were written in each turn since the last such moment. The next messages then need not wait for
   * them.
   */
  public void prepare() {
    if (((cursor - restsAt) & -LEAST_PREPARED) != 0) {
      takeLines();
    } else {
      restsAt = cursor;
      lastPause = position();
      turns = 0;
    }
  }

  private void takeLines() {
    long position = position();
    long perTurn = (position - lastPause) / Math.max(turns, 1);
    long written = perTurn < LEAST_PREPARED ? 0 : Math.min(perTurn, MOST_PREPARED) & -CACHE_LINE;
    turns = 0;
    // The reader is watching the cursor's own line.
    long nextLine = (position + CACHE_LINE) & -CACHE_LINE;
    long from = Math.max(prepared, nextLine);
    lastPause = position;
    if (written >= PREFETCHED) {
      expectsBurst = true;
      clearUntil = cursor;
    }
    prepareUntil = Math.max(prepareUntil, nextLine + written);
    long free = Math.min(limit & -CACHE_LINE, lapPosition + capacity);
    long length = Math.clamp(Math.min(prepareUntil, free) - from, 0, PREPARED_AT_ONCE);
    Raw.copyInBulk(ZEROS, start + from - lapPosition, length);
    prepared = from + length;
    restsAt = cursor + length;
  }

  private boolean makeRoom(int length) {
    long ringEnd = start + capacity;
    // Padding ends every lap, so that the header after a record always lies within the ring.
    boolean wraps = RingLayout.recordEnd(cursor, length, 0) >= ringEnd;
    long needed =
        lapPosition
            + (wraps ? capacity : 0)
            + RingLayout.recordEnd(wraps ? start : cursor, length, 0)
            + HEADER_BYTES
            - start;
    if (needed > limit) {
      // The reader's word comes from another process: it cannot have read what was not written.
      limit = Math.min(Raw.getLongAcquire(base + CONSUMED), position()) + capacity;
      if (needed > limit) {
        return false;
      }
    }
    if (wraps) {
      Raw.putLongRelease(cursor, RingLayout.header(stamp, 0, PADDING));
      stamp += RingLayout.STAMP_STEP;
      cursor = start;
      lapPosition += capacity;
    }
    clearUntil = cursor + Math.min(limit - position(), Math.min(STRETCH, ringEnd - cursor));
    if (length >= Memmove.LEAST_BYTES) {
      // A long copy takes its lines faster than anything could beforehand.
      expectsBurst = false;
      lastPause = position() + length;
    } else if (position() - lastPause >= STRETCH) {
      // A writer that never waits has no idle moment in which to prepare lines.
      expectsBurst = false;
      Raw.copyInBulk(ZEROS, nextLine(), Math.max(0, clearUntil - nextLine()));
    } else if (expectsBurst) {
      retakePrefetched();
    }
    return true;
  }

  /** One store for each line lets them all cross at once, where messages would wait for each. */
  private void retakePrefetched() {
    expectsBurst = false;
    long end = Math.min(clearUntil, cursor + PREFETCHED);
    for (long line = nextLine(); line < end; line += CACHE_LINE) {
      Raw.putLong(line, 0);
    }
  }

  private long nextLine() {
    return (cursor + CACHE_LINE) & -CACHE_LINE;
  }

  private long position() {
    return lapPosition + cursor - start;
  }
}
