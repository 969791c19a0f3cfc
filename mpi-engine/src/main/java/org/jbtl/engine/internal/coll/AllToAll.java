package org.jbtl.engine.internal.coll;

/** Complete exchanges: direct, or for short equal blocks among many ranks in Bruck's bundles. */
public final class AllToAll {
  /** The most peers that a rank sends to at a time, so that none is flooded. */
  private static final int WINDOW = 32;

  private AllToAll() {}

  /** Plans that block {@code j} of rank {@code i}'s {@code sent} becomes block i at rank j. */
  public static void plan(Schedule s) {
    s.separate();
    if (s.team().isInter()) {
      for (int peer = 0; peer < s.size(); peer++) {
        s.send(s.sent, peer, peer);
        s.receive(s.received, peer, peer);
      }
    } else if (s.sent.isEven() && s.bundles(s.sent.bytes(0))) {
      s.agreeOn(s.sent.bytes(0));
      bundled(s, s.sent.bytes(0));
    } else {
      direct(s);
    }
  }

  private static void direct(Schedule s) {
    int rank = s.rank();
    int size = s.size();
    for (int first = 1; first == 1 || first < size; first += WINDOW) {
      int end = Math.min(size, first + WINDOW);
      for (int distance = first; distance < end; distance++) {
        int target = Ranks.ahead(rank, distance, size);
        s.send(s.sent, target, target);
      }
      if (first == 1) {
        s.copy(s.sent, rank, s.received, rank);
      }
      for (int distance = first; distance < end; distance++) {
        int source = Ranks.behind(rank, distance, size);
        s.collect(s.received, source, source);
      }
      s.fence();
    }
  }

  /** Slot {@code i} holds a block that travels {@code i} ranks, one hop for each bit of that. */
  private static void bundled(Schedule s, long bytes) {
    int rank = s.rank();
    int size = s.size();
    Packed slots = s.scratch.take(size * bytes);
    Packed leaving = s.scratch.take(size / 2 * bytes);
    Packed arriving = s.scratch.take(size / 2 * bytes);
    for (int i = 0; i < size; i++) {
      s.pack(s.sent, Ranks.ahead(rank, i, size), slots, i * bytes);
    }
    for (int hop = 1; hop < size; hop <<= 1) {
      long length = 0;
      for (int first = hop; first < size; first += 2 * hop) {
        long run = Math.min(hop, size - first) * bytes;
        s.copy(slots, first * bytes, leaving, length, run);
        length += run;
      }
      s.send(leaving, 0, length, Ranks.ahead(rank, hop, size));
      s.receiveAndWait(arriving, 0, length, Ranks.behind(rank, hop, size));
      for (int first = hop; first < size; first += 2 * hop) {
        long run = Math.min(hop, size - first) * bytes;
        s.copy(arriving, (first - hop) / 2 * bytes, slots, first * bytes, run);
      }
    }
    for (int i = 0; i < size; i++) {
      s.copy(slots, i * bytes, bytes, s.received, Ranks.behind(rank, i, size));
    }
  }
}
