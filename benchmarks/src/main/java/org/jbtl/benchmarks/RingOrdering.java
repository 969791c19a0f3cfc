package org.jbtl.benchmarks;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.jbtl.btl.xpmem.internal.ring.RingLayout;
import org.jbtl.btl.xpmem.internal.ring.RingReader;
import org.jbtl.btl.xpmem.internal.ring.RingWriter;
import org.jbtl.btl.xpmem.internal.ring.Trays;
import org.jbtl.mpool.internal.Raw;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** The orderings that the shared-memory ring depends on, for jcstress. */
public final class RingOrdering {
  private static final int CAPACITY = 512;
  private static final int TRAY_CAPACITY = 1 << 16;
  private static final int TRAY_MESSAGE = 512;
  private static final int NOTHING = -1;
  private static final int TORN = -2;

  private RingOrdering() {}

  /**
   * A ring whose messages take several cache lines, and have one value in their first and last
   * word.
   */
  static final class Ring {
    private final int length;
    private final MemorySegment memory;
    private final RingWriter writer;
    private final RingReader reader;

    Ring() {
      this(CAPACITY, 120, new Trays(), new Trays());
    }

    Ring(int capacity, int length, Trays writers, Trays readers) {
      this.length = length;
      memory = Arena.ofAuto().allocate(RingLayout.bytes(capacity), 64);
      writer = new RingWriter(memory.address(), capacity, writers);
      reader = new RingReader(memory.address(), capacity, readers);
    }

    boolean write(long value) {
      try {
        long payload = writer.claim(0, length, 0);
        if (payload != RingWriter.FULL) {
          Raw.putLong(payload, value);
          Raw.putLong(payload + length - Long.BYTES, value);
          writer.publish();
        }
        return payload != RingWriter.FULL;
      } finally {
        Reference.reachabilityFence(memory);
      }
    }

    int read() {
      try {
        long header = reader.peek();
        if (header < 0) {
          return NOTHING;
        }
        long first = Raw.getLong(reader.payload(header));
        long last = Raw.getLong(reader.payload(header) + length - Long.BYTES);
        reader.consume(header);
        return first == last ? (int) first : TORN;
      } finally {
        Reference.reachabilityFence(memory);
      }
    }
  }

  /** A message that is seen is seen whole, and in order. */
  @JCStressTest
  @Outcome(
      id = {"-1, -1", "-1, 1", "1, -1", "1, 2"},
      expect = ACCEPTABLE,
      desc = "a prefix of what was sent")
  @Outcome(expect = FORBIDDEN, desc = "stale, torn or out of order")
  @State
  public static class Publication {
    private final Ring ring = new Ring();

    @Actor
    public void writer() {
      ring.write(1);
      ring.write(2);
    }

    @Actor
    public void reader(II_Result seen) {
      seen.r1 = ring.read();
      seen.r2 = ring.read();
    }
  }

  /** A full ring's record is not overwritten until the reader has finished with it. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "1, 1"},
      expect = ACCEPTABLE,
      desc = "the old message, whether or not there was room")
  @Outcome(expect = FORBIDDEN, desc = "overwritten while it was read")
  @State
  public static class Reuse {
    private final Ring ring = new Ring();

    public Reuse() {
      while (ring.write(1)) {}
    }

    @Actor
    public void writer(II_Result seen) {
      seen.r2 = ring.write(2) ? 1 : 0;
    }

    @Actor
    public void reader(II_Result seen) {
      seen.r1 = ring.read();
    }
  }

  /**
   * A tray that has come back is not refilled while its last message is read, nor read too soon.
   */
  @JCStressTest
  @Outcome(
      id = {"-1, -1", "1, -1", "1, 2"},
      expect = ACCEPTABLE,
      desc = "the answer follows the question")
  @Outcome(expect = FORBIDDEN, desc = "stale or torn")
  @State
  public static class TrayHandOver {
    private final Ring there;
    private final Ring back;

    public TrayHandOver() {
      Trays first = new Trays();
      Trays second = new Trays();
      there = new Ring(TRAY_CAPACITY, TRAY_MESSAGE, first, second);
      back = new Ring(TRAY_CAPACITY, TRAY_MESSAGE, second, first);
    }

    @Actor
    public void asker(II_Result seen) {
      there.write(1);
      seen.r2 = back.read();
    }

    @Actor
    public void answerer(II_Result seen) {
      seen.r1 = there.read();
      if (seen.r1 == 1) {
        back.write(2);
      }
    }
  }
}
