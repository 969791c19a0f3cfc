package org.jbtl.engine.internal.coll;

import static org.jbtl.engine.internal.coll.Doubling.rankOfPlayer;

import org.jbtl.engine.internal.op.Reduction;

/**
 * Allreduces: recursive doubling, a star when ranks share processors, or for long data a
 * reduce-scatter and an allgather. Each element of the result is either computed once, or computed
 * everywhere from the same operands in the same order, so all ranks get the same bits.
 */
public final class AllReduce {
  private AllReduce() {}

  /** Plans a reduction of each rank's {@code sent} into every rank's {@code received}. */
  public static void plan(Schedule s, Reduction reduction) {
    s.combineWith(reduction);
    if (s.team().isInter()) {
      Reduce.toRemote(s, 0);
      Broadcast.fromRemote(s, s.received, 0);
      return;
    }
    Packed input = s.input();
    Packed output = s.output(input);
    long bytes = s.received.total();
    Hosts hosts = s.hosts();
    if (hosts != null && hosts.suits(reduction)) {
      byHost(s, hosts, input, output, bytes);
    } else if (s.size() > 1 && s.isLong(bytes)) {
      inPieces(s, input, output, bytes);
    } else if (s.isShort(bytes) && s.prefersStar()) {
      star(s, input, output, bytes);
    } else {
      Doubling.plan(s, s.team().doubling, input, output, bytes);
    }
    s.deliver(output, s.received);
  }

  /** Only one rank of each host uses the network. */
  private static void byHost(Schedule s, Hosts hosts, Packed input, Packed output, long bytes) {
    hosts.addressNeighbours(s);
    Reduce.within(s, input, output, bytes, 0);
    s.fence();
    if (hosts.addressLeaders(s)) {
      if (s.isLong(bytes)) {
        inPieces(s, output, output, bytes);
      } else {
        Doubling.plan(s, hosts.leadersDoubling(), output, output, bytes);
      }
      s.fence();
    }
    hosts.addressNeighbours(s);
    Broadcast.tree(s, output, bytes, 0);
  }

  /** Rank 0 groups the operands as {@link Doubling} does, so the load cannot change a result. */
  private static void star(Schedule s, Packed input, Packed output, long bytes) {
    int size = s.size();
    if (s.rank() != 0) {
      Doubling.plan(s, Doubling.SPOKE, input, output, bytes);
      return;
    }
    Packed all = s.scratch.take(size * bytes);
    s.copy(input, 0, all, 0, bytes);
    for (int peer = 1; peer < size; peer++) {
      s.collect(all, peer * bytes, bytes, peer);
    }
    s.fence();
    int players = Integer.highestOneBit(size);
    int pairs = size - players;
    for (int pair = 0; pair < pairs; pair++) {
      fold(s, all, 2 * pair, 2 * pair + 1, bytes);
    }
    for (int distance = 1; distance < players; distance <<= 1) {
      for (int player = 0; player < players; player += 2 * distance) {
        fold(s, all, rankOfPlayer(player, pairs), rankOfPlayer(player + distance, pairs), bytes);
      }
    }
    for (int peer = 1; peer < size; peer++) {
      s.send(all, 0, bytes, peer);
    }
    s.copy(all, 0, output, 0, bytes);
  }

  private static void inPieces(Schedule s, Packed input, Packed output, long bytes) {
    Blocks pieces = s.receivedPieces.cut(output, bytes, s.reduction().unit(), s.size());
    ReduceScatter.pairwise(s, input, pieces, output, pieces.offset(s.rank()));
    AllGather.share(s, pieces, s.size());
  }

  private static void fold(Schedule s, Packed all, int left, int right, long bytes) {
    s.combine(all, left * bytes, all, right * bytes, all, left * bytes, bytes);
  }
}
