package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.op.Reduction;

/** Prefix reductions: by doubling distances, or for long data in a pipeline along the ranks. */
public final class Scan {
  private static final int SEGMENTS = 32;

  private Scan() {}

  /** Plans that {@code received} gets the reduction of {@code sent} up to and with this rank. */
  public static void inclusive(Schedule s, Reduction reduction) {
    s.combineWith(reduction);
    Packed input = s.input();
    Packed output = s.output(input);
    from(s, 0, input, output, s.received.total());
    s.deliver(output, s.received);
  }

  /** Plans the reduction over the ranks before this one. Rank 0 has no {@code received}. */
  public static void exclusive(Schedule s, Reduction reduction) {
    s.combineWith(reduction);
    s.agreeOn(1); // unlike an inclusive scan
    int rank = s.rank();
    Packed input = s.input();
    long bytes = rank == 0 ? s.sent.total() : s.received.total();
    if (rank + 1 < s.size()) {
      s.send(input, 0, bytes, rank + 1);
    }
    if (rank > 0) {
      Packed output = s.output(input);
      Packed shifted = output.equals(input) ? s.scratch.take(bytes) : output;
      s.receiveAndWait(shifted, 0, bytes, rank - 1);
      from(s, 1, shifted, output, bytes);
      s.deliver(output, s.received);
    }
  }

  private static void from(Schedule s, int first, Packed input, Packed output, long bytes) {
    if (s.size() - first > 2 && s.isLong(bytes)) {
      pipeline(s, first, input, output, bytes);
    } else {
      doubling(s, first, input, output, bytes);
    }
  }

  private static void doubling(Schedule s, int first, Packed input, Packed output, long bytes) {
    int rank = s.rank();
    int stages = Integer.SIZE - Integer.numberOfLeadingZeros(rank - first);
    Alternation areas = s.alternation.begin(s, input, output, bytes, stages);
    for (int distance = 1; distance < s.size() - first; distance <<= 1) {
      Packed partial = areas.current();
      if (rank + distance < s.size()) {
        s.send(partial, 0, bytes, rank + distance);
      }
      if (rank - distance >= first) {
        s.receiveAsLeft(partial, 0, areas.next(), 0, bytes, rank - distance);
      }
    }
  }

  private static void pipeline(Schedule s, int first, Packed input, Packed output, long bytes) {
    int rank = s.rank();
    Blocks segments = s.receivedPieces.cut(output, bytes, s.reduction().unit(), SEGMENTS);
    for (int i = 0; i < SEGMENTS; i++) {
      long at = segments.offset(i);
      if (rank == first) {
        s.copy(input, at, output, at, segments.bytes(i));
      } else {
        s.receiveAsLeft(input, at, output, at, segments.bytes(i), rank - 1);
      }
      if (rank + 1 < s.size()) {
        s.send(segments, i, rank + 1);
      }
    }
  }
}
