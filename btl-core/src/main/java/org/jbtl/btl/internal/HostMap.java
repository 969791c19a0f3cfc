package org.jbtl.btl.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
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

  /**
   * Returns the launcher's own account, or null if there is one host only. Collective: if the
   * launcher has none, the ranks gather their hosts' names.
   */
  public static @Nullable HostMap of(Bootstrap bootstrap, String ownHost) {
    int[] hostOfRank = new int[bootstrap.size()];
    boolean known = true;
    for (int rank = 0; rank < hostOfRank.length; rank++) {
      hostOfRank[rank] = bootstrap.hostOf(rank);
      known &= hostOfRank[rank] != Bootstrap.UNKNOWN_HOST;
    }
    HostMap map = known ? new HostMap(hostOfRank) : gather(bootstrap, ownHost);
    return map.starts.length > 1 ? map : null;
  }

  /** Tells hosts apart by their names. */
  public static HostMap ofNames(List<Peer> peers) {
    List<String> names = new ArrayList<>();
    for (Peer peer : peers) {
      names.add(peer.host());
    }
    return numbering(names);
  }

  public int hostOf(int rank) {
    int found = Arrays.binarySearch(starts, rank);
    return hosts[found >= 0 ? found : -found - 2];
  }

  private static HostMap gather(Bootstrap bootstrap, String ownHost) {
    return numbering(
        bootstrap.allGather(ownHost.getBytes(UTF_8)).stream()
            .map(name -> new String(name, UTF_8))
            .toList());
  }

  private static HostMap numbering(List<String> names) {
    Map<String, Integer> numbers = new HashMap<>();
    int[] hostOfRank = new int[names.size()];
    for (int rank = 0; rank < hostOfRank.length; rank++) {
      Integer known = numbers.putIfAbsent(names.get(rank), rank);
      hostOfRank[rank] = known == null ? rank : known;
    }
    return new HostMap(hostOfRank);
  }
}
