package org.jbtl.btl.xpmem.internal.ring;

/**
 * One rank's view of the buffers that it and a peer pass back and forth. A ring's record may name a
 * tray that holds its payload. The reader then keeps the tray, and fills it with a later message of
 * its own. Those stores find the cache lines that its loads have just fetched, where stores to the
 * ring would have to fetch others. Trays never travel empty: a rank that has none uses the ring.
 *
 * <p>Each of the two rings brings its own trays, which its writer holds at first. Here, those of
 * the outgoing ring have even numbers, and those of the incoming one odd. One thread at a time.
 */
public final class Trays {
  /** Below this, a message costs less beside its header than in a tray. */
  private static final int LEAST_MESSAGE = 512;

  private final long[] ends = new long[2 * RingLayout.MOST_TRAYS];

  /** The longest payloads. The two rings may differ in size, and so their trays. */
  private final int[] limits = new int[ends.length];

  /** The trays that this rank holds. The one that came last is warmest, and leaves first. */
  private final int[] stack = new int[ends.length];

  private int held;

  /** A bit for each tray that is mapped here and is the peer's to send. */
  private int away;

  /** Adds the trays of a ring that has just been mapped. */
  void attach(long ring, int capacity, boolean outgoing) {
    int bytes = RingLayout.trayBytes(capacity);
    for (int i = 0; i < RingLayout.trays(capacity); i++) {
      int tray = 2 * i + (outgoing ? 0 : 1);
      ends[tray] = ring + RingLayout.RECORDS + capacity + (i + 1L) * bytes;
      limits[tray] = Math.min(bytes, RingLayout.MOST_IN_TRAY);
      if (outgoing) {
        keep(tray);
      } else {
        away |= 1 << tray;
      }
    }
  }

  boolean canCarry(int length) {
    return length >= LEAST_MESSAGE && held > 0 && length <= limits[next()];
  }

  /** Returns the tray that {@link #canCarry} means. */
  int next() {
    return stack[held - 1];
  }

  /** Notes that the {@link #next} tray has been sent. */
  void send() {
    away |= 1 << stack[--held];
  }

  /** Returns this rank's number for the tray that the peer calls {@code theirs}. */
  static int translate(int theirs) {
    return theirs ^ 1;
  }

  /** Returns whether the peer can have sent such a message. */
  boolean mayArrive(int tray, int length) {
    return (away >>> tray & 1) != 0 && length <= limits[tray];
  }

  void keep(int tray) {
    away &= ~(1 << tray);
    stack[held++] = tray;
  }

  /** A payload lies at the end of its tray, which aligns round data behind a header of any size. */
  long payload(int tray, int length) {
    return (ends[tray] - length) & -Long.BYTES;
  }
}
