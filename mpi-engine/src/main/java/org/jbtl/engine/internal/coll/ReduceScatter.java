package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/** Reductions whose result is divided among the ranks: pairwise, or if short by an allreduce. */
public final class ReduceScatter {
  private ReduceScatter() {}

  /**
   * Plans a reduction of each rank's {@code sent}, of which {@code received} gets this rank's part.
   * The two may be the same buffer.
   *
   * @param counts the items in each rank's part, or null if every part has {@code count}
   */
  public static void plan(
      Schedule s, Reduction reduction, int @Nullable [] counts, long count, long itemBytes) {
    s.combineWith(reduction);
    long bytes = s.sent.total();
    if (s.team().isInter()) {
      between(s, counts, count, itemBytes);
      return;
    }
    for (int i = 0; i < s.size(); i++) {
      s.agreeOn((counts == null ? count : counts[i]) * itemBytes);
    }
    Packed input = s.packed(s.sent);
    Blocks pieces = s.sentPieces.cut(input, counts, count, itemBytes, s.size());
    if (s.size() == 1 || s.bundles(bytes / s.size())) {
      Packed result = s.scratch.take(bytes);
      Doubling.plan(s, s.team().doubling, input, result, bytes);
      s.fence();
      s.unpack(result, pieces.offset(s.rank()), s.received, 0);
      return;
    }
    Packed output =
        s.sent.overlaps(s.received) ? s.scratch.take(s.received.total()) : s.staging(s.received);
    pairwise(s, input, pieces, output, 0);
    s.deliver(output, s.received);
  }

  /**
   * Sends every other rank its piece of {@code input}, and combines the pieces that arrive into
   * {@code output} at {@code at}, which may be this rank's own piece. There are at least two ranks.
   *
   * <p>Pieces arrive from the ranks below in falling order, and then likewise from those above.
   * Where order matters the two runs are combined apart, and joined at the end.
   */
  static void pairwise(Schedule s, Packed input, Blocks pieces, Packed output, long at) {
    int rank = s.rank();
    int size = s.size();
    long bytes = pieces.bytes(rank);
    Packed low = input;
    long lowAt = pieces.offset(rank);
    Packed high = null;
    for (int distance = 1; distance < size; distance++) {
      int target = Ranks.ahead(rank, distance, size);
      int source = Ranks.behind(rank, distance, size);
      s.send(input, pieces.offset(target), pieces.bytes(target), target);
      if (source < rank || s.reduction().isCommutative()) {
        s.receiveAsLeft(low, lowAt, output, at, bytes, source);
        low = output;
        lowAt = at;
      } else if (high == null) {
        high = s.scratch.take(bytes);
        s.receive(high, 0, bytes, source);
        s.fence();
      } else {
        s.receiveAsLeft(high, 0, high, 0, bytes, source);
      }
    }
    if (high != null) {
      s.combine(low, lowAt, high, 0, output, at, bytes);
    }
  }

  private static void between(Schedule s, int @Nullable [] counts, long count, long itemBytes) {
    Reduce.toRemote(s, 0);
    if (s.rank() == 0) {
      long bytes = s.sent.total();
      Packed result = s.scratch.take(bytes);
      s.receive(result, 0, bytes, 0);
      s.fence();
      s.receivedPieces.cut(result, counts, count, itemBytes, s.team().size());
    }
    s.address(Schedule.Side.LOCAL);
    Scatter.direct(s, s.receivedPieces, 0, 0);
  }
}
