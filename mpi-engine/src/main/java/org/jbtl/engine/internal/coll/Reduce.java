package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.op.Reduction;

/** Reductions to a root: up a binomial tree, or for long data a reduce-scatter and a gather. */
public final class Reduce {
  private Reduce() {}

  /** Plans a reduction of each rank's {@code sent} into the root's {@code received}. */
  public static void plan(Schedule s, Reduction reduction, int root) {
    s.combineWith(reduction);
    s.agreeOnRoot(root);
    if (s.team().isInter()) {
      if (root == Team.ROOT) {
        s.receive(s.received, 0, 0);
      } else if (root != Team.PROC_NULL) {
        toRemote(s, root);
      }
      return;
    }
    Packed input = s.input();
    if (s.rank() == root) {
      Packed output = s.output(input);
      within(s, input, output, s.received.total(), root);
      s.deliver(output, s.received);
    } else {
      within(s, input, input, s.sent.total(), root);
    }
  }

  /** Plans {@code received = sent op received}, on this rank alone. */
  public static void planLocal(Schedule s, Reduction reduction) {
    s.combineWith(reduction);
    Packed left = s.input();
    Packed right = s.packed(s.received);
    s.combine(left, 0, right, 0, right, 0, s.received.total());
    s.deliver(right, s.received);
  }

  /** Reduces this group's {@code sent} at its rank 0, which sends that to a remote rank. */
  static void toRemote(Schedule s, int target) {
    long bytes = s.sent.total();
    Packed input = s.input();
    Packed result = s.rank() == 0 ? s.scratch.take(bytes) : input;
    s.address(Schedule.Side.LOCAL);
    within(s, input, result, bytes, 0);
    s.address(Schedule.Side.REMOTE);
    if (s.rank() == 0) {
      s.fence();
      s.send(result, 0, bytes, target);
    }
  }

  /** Only the root's {@code output} is used; it may be its {@code input}. */
  static void within(Schedule s, Packed input, Packed output, long bytes, int root) {
    Hosts hosts = s.hosts();
    if (hosts != null && hosts.suits(s.reduction())) {
      byHost(s, hosts, input, output, bytes, root);
    } else if (s.size() > 2 && s.isLong(bytes)) {
      inPieces(s, input, output, bytes, root);
    } else {
      tree(s, input, output, bytes, root);
    }
  }

  private static void byHost(
      Schedule s, Hosts hosts, Packed input, Packed output, long bytes, int root) {
    int rank = s.rank();
    int rootsLeader = hosts.leaders()[hosts.hostOf(root)];
    Packed partial = rank == root ? output : hosts.place() == 0 ? s.scratch.take(bytes) : input;
    hosts.addressNeighbours(s);
    within(s, input, partial, bytes, 0);
    s.fence();
    if (hosts.addressLeaders(s)) {
      within(s, partial, partial, bytes, hosts.hostOf(root));
      s.fence();
    }
    s.address(Schedule.Side.LOCAL);
    if (rank == rootsLeader && rank != root) {
      s.send(partial, 0, bytes, root);
    } else if (rank == root && rank != rootsLeader) {
      s.collect(output, 0, bytes, rootsLeader);
    }
  }

  private static void tree(Schedule s, Packed input, Packed output, long bytes, int root) {
    int rank = s.rank();
    int size = s.size();
    // A tree keeps rank order only if rank 0 is at its top.
    int top = s.reduction().isCommutative() ? root : 0;
    int place = Ranks.behind(rank, top, size);
    int below = Ranks.subtree(place, size);
    Packed partial = input;
    if (below > 1) {
      Packed sum = rank == root ? output : s.scratch.take(bytes);
      for (int d = 1; d < below; d <<= 1) {
        s.receiveAsRight(partial, 0, sum, 0, bytes, Ranks.ahead(rank, d, size));
        partial = sum;
      }
    }
    if (place != 0) {
      s.send(partial, 0, bytes, Ranks.behind(rank, Integer.lowestOneBit(place), size));
      if (rank == root) {
        s.fence();
        s.collect(output, 0, bytes, top);
      }
    } else if (rank == root) {
      s.copy(partial, 0, output, 0, bytes);
    } else {
      s.send(partial, 0, bytes, root);
    }
  }

  private static void inPieces(Schedule s, Packed input, Packed output, long bytes, int root) {
    int rank = s.rank();
    Blocks pieces = s.sentPieces.cut(input, bytes, s.reduction().unit(), s.size());
    if (rank != root) {
      Packed mine = s.scratch.take(pieces.bytes(rank));
      ReduceScatter.pairwise(s, input, pieces, mine, 0);
      s.send(mine, 0, pieces.bytes(rank), root);
      return;
    }
    ReduceScatter.pairwise(s, input, pieces, output, pieces.offset(rank));
    for (int peer = 0; peer < s.size(); peer++) {
      if (peer != root) {
        s.receive(output, pieces.offset(peer), pieces.bytes(peer), peer);
      }
    }
  }
}
