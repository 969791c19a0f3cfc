package org.jbtl.engine.internal.coll;

/** Scatters: straight from the root, or for short equal blocks in bundles down a binomial tree. */
public final class Scatter {
  private Scatter() {}

  /**
   * Plans a scatter of the root's {@code sent} into each rank's {@code received}.
   *
   * @param even whether the call says that all blocks are equally long
   */
  public static void plan(Schedule s, int root, boolean even) {
    s.separate();
    s.agreeOnRoot(root);
    if (s.team().isInter()) {
      direct(s, s.sent, root, -1);
      return;
    }
    long bytes = s.sent.isPresent() ? s.sent.bytes(root) : s.received.total();
    if (even && s.bundles(bytes)) {
      s.agreeOn(bytes);
      tree(s, root, bytes);
    } else {
      direct(s, s.sent, root, root);
    }
  }

  /** Hands out {@code all}, which only the root has; the root's own block, if any, is copied. */
  static void direct(Schedule s, Blocks all, int root, int ownBlock) {
    if (all.isPresent()) {
      for (int peer = 0; peer < s.size(); peer++) {
        if (peer != ownBlock) {
          s.send(all, peer, peer);
        }
      }
      if (s.received.isPresent()) {
        s.copy(all, ownBlock, s.received, 0);
      }
    } else if (s.received.isPresent()) {
      s.collect(s.received, 0, root);
    }
  }

  private static void tree(Schedule s, int root, long bytes) {
    int size = s.size();
    int place = Ranks.behind(s.rank(), root, size);
    int blocks = Ranks.subtree(place, size);
    Packed bundle = s.scratch.take(blocks * bytes);
    if (place == 0) {
      for (int i = 1; i < size; i++) {
        s.pack(s.sent, Ranks.ahead(root, i, size), bundle, i * bytes);
      }
    } else {
      int parent = Ranks.behind(s.rank(), Integer.lowestOneBit(place), size);
      s.receiveAndWait(bundle, 0, blocks * bytes, parent);
    }
    for (int d = Integer.highestOneBit(blocks - 1); d > 0; d >>= 1) {
      s.send(bundle, d * bytes, Math.min(d, blocks - d) * bytes, Ranks.ahead(s.rank(), d, size));
    }
    if (place != 0) {
      s.unpack(bundle, 0, s.received, 0);
    } else if (s.received.isPresent()) {
      s.copy(s.sent, root, s.received, 0);
    }
  }
}
