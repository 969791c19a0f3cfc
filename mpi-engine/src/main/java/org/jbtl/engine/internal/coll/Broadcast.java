package org.jbtl.engine.internal.coll;

import java.util.Arrays;

/** Broadcasts: down a binomial tree, or for long data in pieces that the receivers then share. */
public final class Broadcast {
  private Broadcast() {}

  /** Plans a broadcast of {@code sent} at the root into {@code received} elsewhere. */
  public static void plan(Schedule s, int root) {
    Blocks data = s.sent.isPresent() ? s.sent : s.received;
    s.agreeOnRoot(root);
    s.agreeOn(data.total());
    if (!s.team().isInter()) {
      within(s, data, root);
    } else if (root == Team.ROOT) {
      s.send(data, 0, 0);
    } else if (root != Team.PROC_NULL) {
      fromRemote(s, data, root);
    }
  }

  /** Rank 0 receives from a rank of the remote group, and passes the data on to its own group. */
  static void fromRemote(Schedule s, Blocks data, int source) {
    s.address(Schedule.Side.REMOTE);
    if (s.rank() == 0) {
      s.receive(data, 0, source);
      s.fence();
    }
    s.address(Schedule.Side.LOCAL);
    within(s, data, 0);
  }

  static void within(Schedule s, Blocks data, int root) {
    long bytes = data.total();
    Hosts hosts = s.hosts();
    if (hosts != null) {
      byHost(s, hosts, data, root);
    } else if (s.size() > 2 && s.isLong(bytes)) {
      inPieces(s, data, bytes, root);
    } else {
      tree(s, data, bytes, root);
    }
  }

  /** The data crosses the network once for each host. */
  private static void byHost(Schedule s, Hosts hosts, Blocks data, int root) {
    int rank = s.rank();

    boolean besideRoot = hosts.hostOf(rank) == hosts.hostOf(root);
    int rootsPlace = besideRoot ? Arrays.binarySearch(hosts.neighbours(), root) : 0;
    hosts.addressNeighbours(s);
    if (besideRoot) {
      tree(s, data, data.total(), rootsPlace);
    }
    if (hosts.addressLeaders(s)) {
      tree(s, data, data.total(), hosts.hostOf(root));
    }
    hosts.addressNeighbours(s);
    if (!besideRoot) {
      tree(s, data, data.total(), 0);
    }
    s.address(Schedule.Side.LOCAL);
  }

  static void tree(Schedule s, Store data, long bytes, int root) {
    int size = s.size();
    if (s.isFew(size) && s.isShort(bytes)) {
      direct(s, data, bytes, root);
      return;
    }
    int place = Ranks.behind(s.rank(), root, size);
    if (place != 0) {
      s.receiveAndWait(data, 0, bytes, Ranks.behind(s.rank(), Integer.lowestOneBit(place), size));
    }
    for (int d = Integer.highestOneBit(Ranks.subtree(place, size) - 1); d > 0; d >>= 1) {
      s.send(data, 0, bytes, Ranks.ahead(s.rank(), d, size));
    }
  }

  /** A short message is written sooner than a rank could pass it on. */
  private static void direct(Schedule s, Store data, long bytes, int root) {
    if (s.rank() != root) {
      s.receiveAndWait(data, 0, bytes, root);
      return;
    }
    for (int distance = 1; distance < s.size(); distance++) {
      s.send(data, 0, bytes, Ranks.ahead(root, distance, s.size()));
    }
  }

  /** Every byte leaves the root once, and reaches each other rank once. */
  private static void inPieces(Schedule s, Blocks data, long bytes, int root) {
    int receivers = s.size() - 1;
    if (s.rank() == root) {
      Packed packed = s.packed(data);
      Blocks pieces = s.sentPieces.cut(packed, bytes, 1, receivers);
      for (int i = 0; i < receivers; i++) {
        s.send(pieces, i, Ranks.skipping(i, root));
      }
      return;
    }
    Packed packed = s.staging(data);
    Blocks pieces = s.receivedPieces.cut(packed, bytes, 1, receivers);
    s.receive(pieces, s.rank() < root ? s.rank() : s.rank() - 1, root);
    s.fence();
    AllGather.share(s, pieces, root);
    s.deliver(packed, data);
  }
}
