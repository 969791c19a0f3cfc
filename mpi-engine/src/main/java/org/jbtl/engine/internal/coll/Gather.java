package org.jbtl.engine.internal.coll;

/** Gathers: straight to the root, or for short equal blocks in bundles up a binomial tree. */
public final class Gather {
  private Gather() {}

  /**
   * Plans a gather of each rank's {@code sent} into the root's {@code received}.
   *
   * @param even whether the call says that all blocks are equally long
   */
  public static void plan(Schedule s, int root, boolean even) {
    s.separate();
    s.agreeOnRoot(root);
    Blocks all = s.received;
    if (s.team().isInter()) {
      direct(s, root, -1);
      return;
    }
    long bytes = all.isPresent() ? all.bytes(root) : s.sent.total();
    if (even && s.bundles(bytes)) {
      s.agreeOn(bytes);
      tree(s, root, bytes);
    } else {
      direct(s, root, root);
    }
  }

  private static void direct(Schedule s, int root, int ownBlock) {
    if (s.received.isPresent()) {
      // A long block is better asked for before this rank's own is copied.
      boolean copiesFirst = s.sent.isPresent() && s.isShort(s.sent.total());
      if (copiesFirst) {
        s.copy(s.sent, 0, s.received, ownBlock);
      }
      for (int peer = 0; peer < s.size(); peer++) {
        if (peer != ownBlock) {
          s.collect(s.received, peer, peer);
        }
      }
      if (s.sent.isPresent() && !copiesFirst) {
        s.copy(s.sent, 0, s.received, ownBlock);
      }
    } else if (s.sent.isPresent()) {
      s.send(s.sent, 0, root);
    }
  }

  private static void tree(Schedule s, int root, long bytes) {
    int size = s.size();
    int place = Ranks.behind(s.rank(), root, size);
    int blocks = Ranks.subtree(place, size);
    Packed bundle = s.scratch.take(blocks * bytes);
    for (int d = 1; d < blocks; d <<= 1) {
      s.receive(bundle, d * bytes, Math.min(d, blocks - d) * bytes, Ranks.ahead(s.rank(), d, size));
    }
    if (place != 0) {
      s.pack(s.sent, 0, bundle, 0);
      s.fence();
      s.send(bundle, 0, blocks * bytes, Ranks.behind(s.rank(), Integer.lowestOneBit(place), size));
      return;
    }
    if (s.sent.isPresent()) {
      s.copy(s.sent, 0, s.received, root);
    }
    s.fence();
    for (int i = 1; i < size; i++) {
      s.unpack(bundle, i * bytes, s.received, Ranks.ahead(root, i, size));
    }
  }
}
