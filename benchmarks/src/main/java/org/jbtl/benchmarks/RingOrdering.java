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
  private static final int NOTHING = -1;
  private static final int TORN = -2;

  private RingOrdering() {}

  /**
   * A ring whose messages take two cache lines, and have one value in their first and last word.
   */
  static final class Ring {
    private static final int LENGTH = 120;

    private final MemorySegment memory = Arena.ofAuto().allocate(RingLayout.bytes(CAPACITY), 64);
    private final RingWriter writer = new RingWriter(memory.address(), CAPACITY, new Trays());
    private final RingReader reader = new RingReader(memory.address(), CAPACITY, new Trays());

    boolean write(long value) {
      try {
        long payload = writer.claim(0, LENGTH);
        if (payload != RingWriter.FULL) {
          Raw.putLong(payload, value);
          Raw.putLong(payload + LENGTH - Long.BYTES, value);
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
        long last = Raw.getLong(reader.payload(header) + LENGTH - Long.BYTES);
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
}
