package org.jbtl.engine.internal.coll;

/** Barriers. Each message holds a word that means nothing, since an empty one reports a failure. */
public final class Barrier {
  static final int TOKEN = Long.BYTES;
  static final long OUT = 0;
  static final long IN = TOKEN;

  private Barrier() {}

  public static void plan(Schedule s) {
    Packed tokens = s.scratch.take(2 * TOKEN);
    s.address(Schedule.Side.LOCAL);
    Hosts hosts = s.hosts();
    if (s.team().isInter()) {

      between(s, tokens);
    } else if (hosts != null) {
      byHost(s, hosts, tokens);
    } else if (s.prefersStar()) {
      star(s, tokens);
    } else {
      disseminate(s, tokens);
    }
  }

  private static void disseminate(Schedule s, Packed tokens) {
    int size = s.size();
    for (int distance = 1; distance < size; distance <<= 1) {
      s.passToken(
          tokens, Ranks.ahead(s.rank(), distance, size), Ranks.behind(s.rank(), distance, size));
    }
  }

  /** When ranks take turns on the processors, each needs only one turn for this. */
  private static void star(Schedule s, Packed tokens) {
    if (s.rank() != 0) {
      s.passToken(tokens, 0, 0);
      return;
    }
    awaitOthers(s, tokens);
    releaseOthers(s, tokens);
  }

  private static void between(Schedule s, Packed tokens) {
    disseminate(s, tokens);
    if (s.rank() == 0) {
      s.address(Schedule.Side.REMOTE);
      s.passToken(tokens, 0, 0);
      s.address(Schedule.Side.LOCAL);
    }
    Broadcast.tree(s, tokens, TOKEN, 0);
  }

  private static void byHost(Schedule s, Hosts hosts, Packed tokens) {
    hosts.addressNeighbours(s);
    if (s.rank() != 0) {
      s.passToken(tokens, 0, 0);
      return;
    }
    awaitOthers(s, tokens);
    var _ = hosts.addressLeaders(s);
    disseminate(s, tokens);
    hosts.addressNeighbours(s);
    releaseOthers(s, tokens);
  }

  private static void awaitOthers(Schedule s, Packed tokens) {
    for (int peer = 1; peer < s.size(); peer++) {
      s.collect(tokens, IN, TOKEN, peer);
    }
    s.fence();
  }

  private static void releaseOthers(Schedule s, Packed tokens) {
    for (int peer = 1; peer < s.size(); peer++) {
      s.send(tokens, OUT, TOKEN, peer);
    }
  }
}
