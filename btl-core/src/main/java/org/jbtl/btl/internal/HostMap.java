package org.jbtl.btl.internal;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Peer;
import org.jspecify.annotations.Nullable;

/** Which host each rank is on, as runs of consecutive ranks. Immutable. */
public final class HostMap {
  private final int[] starts;
  private final int[] hosts;

  private HostMap(int[] hostOfRank) {
    int[] firstRanks = new int[hostOfRank.length];
    int runs = 0;
    for (int rank = 0; rank < hostOfRank.length; rank++) {
      if (rank == 0 || hostOfRank[rank] != hostOfRank[rank - 1]) {
        firstRanks[runs++] = rank;
      }
    }
    starts = Arrays.copyOf(firstRanks, runs);
    hosts = new int[runs];
    for (int run = 0; run < runs; run++) {
      hosts[run] = hostOfRank[starts[run]];
    }
  }

  /** Returns the launcher's own account, or null if it has none, or knows of one host only. */
  public static @Nullable HostMap ofLauncher(Bootstrap bootstrap) {
    int[] hostOfRank = new int[bootstrap.size()];
    for (int rank = 0; rank < hostOfRank.length; rank++) {
      hostOfRank[rank] = bootstrap.hostOf(rank);
      if (hostOfRank[rank] == Bootstrap.UNKNOWN_HOST) {
        return null;
      }
    }
    HostMap map = new HostMap(hostOfRank);
    return map.starts.length > 1 ? map : null;
  }

  /** Tells hosts apart by their names. */
  public static HostMap ofNames(List<Peer> peers) {
    Map<String, Integer> numbers = new HashMap<>();
    int[] hostOfRank = new int[peers.size()];
    for (Peer peer : peers) {
      Integer known = numbers.putIfAbsent(peer.host(), peer.rank());
      hostOfRank[peer.rank()] = known == null ? peer.rank() : known;
    }
    return new HostMap(hostOfRank);
  }

  public int hostOf(int rank) {
    int found = Arrays.binarySearch(starts, rank);
    return hosts[found >= 0 ? found : -found - 2];
  }
}
