package org.jbtl.engine.internal.coll;

/** Allgathers: direct among few ranks; among many, Bruck's bundles if short and a ring if not. */
public final class AllGather {
  private AllGather() {}

  /** Plans an allgather of each rank's {@code sent}, or its own block, into {@code received}. */
  public static void plan(Schedule s) {
    s.separate();
    Blocks all = s.received;
    int rank = s.rank();
    if (s.team().isInter()) {
      for (int peer = 0; peer < s.size(); peer++) {
        s.send(s.sent, 0, peer);
        s.receive(all, peer, peer);
      }
      return;
    }
    boolean bundled = s.bundles(all.total() / s.size());
    // A bundle's length does not show how it is divided.
    for (int i = 0; bundled && i < s.size(); i++) {
      s.agreeOn(all.bytes(i));
    }
    if (s.sent.isPresent() && !bundled && s.isFew(s.size()) && s.sent.total() == all.bytes(rank)) {
      direct(s, all);
      return;
    }
    if (s.sent.isPresent()) {
      s.copy(s.sent, 0, all, rank);
    }
    if (bundled) {
      doubling(s, all);
    } else {
      share(s, all, s.size());
    }
  }

  /** The blocks travel while this rank copies its own. */
  private static void direct(Schedule s, Blocks all) {
    for (int distance = 1; distance < s.size(); distance++) {
      s.send(s.sent, 0, Ranks.ahead(s.rank(), distance, s.size()));
    }
    s.copy(s.sent, 0, all, s.rank());
    for (int distance = 1; distance < s.size(); distance++) {
      int source = Ranks.behind(s.rank(), distance, s.size());
      s.collect(all, source, source);
    }
  }

  /**
   * Gives every rank all blocks, when each has its own. Rank {@code absent} takes no part and has
   * no block; the size stands for nobody.
   */
  static void share(Schedule s, Blocks all, int absent) {
    int members = absent < s.size() ? s.size() - 1 : s.size();
    int me = s.rank() < absent ? s.rank() : s.rank() - 1;
    boolean direct = s.isFew(members);
    for (int step = 1; direct && step < members; step++) {
      s.send(all, me, Ranks.skipping(Ranks.ahead(me, step, members), absent));
    }
    for (int step = 1; step < members; step++) {
      int arriving = Ranks.behind(me, step, members);
      if (direct) {
        s.collect(all, arriving, Ranks.skipping(arriving, absent));
      } else {
        int leaving = Ranks.ahead(arriving, 1, members);
        s.send(all, leaving, Ranks.skipping(Ranks.ahead(me, 1, members), absent));
        s.receive(all, arriving, Ranks.skipping(Ranks.behind(me, 1, members), absent));
        s.fence();
      }
    }
  }

  /** The bundle starts with this rank's block, and each round doubles the blocks that follow. */
  private static void doubling(Schedule s, Blocks all) {
    int rank = s.rank();
    int size = s.size();
    Packed bundle = s.scratch.take(all.total());
    s.pack(all, rank, bundle, 0);
    long filled = all.bytes(rank);
    for (int have = 1; have < size; have <<= 1) {
      int moving = Math.min(have, size - have);
      int source = Ranks.ahead(rank, have, size);
      long arriving = bytesOf(all, source, moving, size);
      s.send(bundle, 0, bytesOf(all, rank, moving, size), Ranks.behind(rank, have, size));
      s.receiveAndWait(bundle, filled, arriving, source);
      filled += arriving;
    }
    long at = all.bytes(rank);
    Packed whole = all.isEven() ? all.inPlace() : null;
    if (whole != null) { // two steps, however many ranks there are
      long ahead = (size - rank) * at;
      s.copy(bundle, at, whole, (rank + 1) * at, ahead - at);
      s.copy(bundle, ahead, whole, 0, rank * at);
      return;
    }
    for (int i = 1; i < size; i++) {
      int owner = Ranks.ahead(rank, i, size);
      s.unpack(bundle, at, all, owner);
      at += all.bytes(owner);
    }
  }

  private static long bytesOf(Blocks all, int first, int blocks, int size) {
    long bytes = 0;
    for (int i = 0; i < blocks; i++) {
      bytes += all.bytes(Ranks.ahead(first, i, size));
    }
    return bytes;
  }
}
