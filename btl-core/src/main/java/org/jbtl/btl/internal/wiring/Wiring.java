package org.jbtl.btl.internal.wiring;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.Registry;
import org.jspecify.annotations.Nullable;

/**
 * Opens modules and chooses one for each pair of ranks, so that both ranks choose the same.
 *
 * <p>A round has two exchanges: each module's address, then whom each module reaches. The highly
 * exclusive components go first, and the rest are opened only if a pair is left unconnected.
 */
public final class Wiring {
  /** Stands in the second exchange for whatever an earlier round chose. */
  private static final String EARLIER = "";

  private record Pair(int lower, int higher) {}

  private final Bootstrap bootstrap;
  private final Job job;
  private final int rank;
  private final List<BtlModule> modules = new ArrayList<>();
  private final @Nullable Endpoint[] chosen;
  private final Rejections rejections;

  public Wiring(Bootstrap bootstrap, Job job) {
    this.bootstrap = bootstrap;
    this.job = job;
    this.rank = job.self().rank();
    this.chosen = new Endpoint[job.peers().size()];
    this.rejections = new Rejections(job);
  }

  /**
   * Returns an endpoint for each rank. Modules that serve no rank, or all on failure, are closed.
   *
   * @param known every component, so that reports can name those that were not selected
   */
  public List<Endpoint> connect(List<BtlComponent> selected, List<BtlComponent> known) {
    List<BtlComponent> first = new ArrayList<>();
    List<BtlComponent> rest = new ArrayList<>();
    for (BtlComponent component : known) {
      if (selected.contains(component)) {
        int exclusivity = component.common().limits(job.parameters()).exclusivity();
        (exclusivity >= Limits.HIGH_EXCLUSIVITY ? first : rest).add(component);
      } else {
        rejections.excluded(component);
      }
    }
    boolean connected = false;
    try {
      if (round(first) == null) {
        for (BtlComponent component : rest) {
          rejections.unneeded(component);
        }
      } else {
        Pair apart = round(rest);
        if (apart != null) {
          throw rejections.unreachable(bootstrap, apart.lower, apart.higher);
        }
      }
      List<Endpoint> endpoints = result();
      connected = true;
      return endpoints;
    } finally {
      for (BtlModule module : modules) {
        if (!connected || module.endpoints().isEmpty()) {
          module.close();
        }
      }
    }
  }

  /** Returns the first pair of the job's ranks that is still not connected, or null. */
  private @Nullable Pair round(List<BtlComponent> components) {
    Map<String, BtlModule> opened = new LinkedHashMap<>();
    Map<String, ModuleAddress> mine = new LinkedHashMap<>();
    for (BtlComponent component : components) {
      open(component, opened, mine);
    }
    List<Map<String, ModuleAddress>> offers = Modex.ofAddresses(bootstrap, mine);
    Map<String, @Nullable Endpoint[]> reached = new LinkedHashMap<>();
    Map<String, BitSet> myReach = new LinkedHashMap<>();
    myReach.put(EARLIER, ranksIn(chosen));
    for (Map.Entry<String, ModuleAddress> offer : mine.entrySet()) {
      String key = offer.getKey();
      @Nullable Endpoint[] endpoints = reach(key, offer.getValue(), opened.get(key), offers);
      reached.put(key, endpoints);
      myReach.put(key, ranksIn(endpoints));
    }
    List<Map<String, BitSet>> reaches = Modex.ofRanks(bootstrap, myReach);
    for (int peer = 0; peer < chosen.length; peer++) {
      choose(peer, reached, reaches.get(peer), offers.get(Math.min(rank, peer)));
    }
    return firstUnconnected(reaches);
  }

  private void open(
      BtlComponent component, Map<String, BtlModule> opened, Map<String, ModuleAddress> offers) {
    try {
      List<BtlModule> own = component.open(job);
      if (own.isEmpty()) {
        throw new UnavailableException("it found no device");
      }
      modules.addAll(own);
      for (int i = 0; i < own.size(); i++) {
        String key = i == 0 ? component.name() : component.name() + "#" + (i + 1);
        opened.put(key, own.get(i));
        offers.put(key, ModuleAddress.of(own.get(i)));
      }
    } catch (UnavailableException e) {
      offers.put(
          component.name(),
          ModuleAddress.refused("unavailable on rank " + rank + ": " + e.getMessage()));
    }
  }

  private @Nullable Endpoint[] reach(
      String key,
      ModuleAddress mine,
      @Nullable BtlModule module,
      List<Map<String, ModuleAddress>> offers) {
    @Nullable Endpoint[] endpoints = new Endpoint[chosen.length];
    for (Peer peer : job.peers()) {
      if (chosen[peer.rank()] != null) {
        continue;
      }
      ModuleAddress theirs = offers.get(peer.rank()).get(key);
      try {
        if (module == null) {
          throw new UnavailableException(mine.refusal());
        }
        endpoints[peer.rank()] = module.addPeer(peer, addressIn(theirs, mine, peer));
      } catch (UnavailableException e) {
        rejections.declined(peer.rank(), key, String.valueOf(e.getMessage()));
      }
    }
    return endpoints;
  }

  private byte[] addressIn(@Nullable ModuleAddress theirs, ModuleAddress mine, Peer peer)
      throws UnavailableException {
    if (theirs == null) {
      throw new UnavailableException("not selected on rank " + peer.rank());
    }
    if (!theirs.refusal().isEmpty()) {
      throw new UnavailableException(theirs.refusal());
    }
    if (theirs.maxSend() != mine.maxSend()) {
      throw new UnavailableException(
          "max_send_size is "
              + mine.maxSend()
              + " on rank "
              + rank
              + " and "
              + theirs.maxSend()
              + " on rank "
              + peer.rank());
    }
    return theirs.address();
  }

  /** Ranks the candidates by the figures of the pair's lower rank, so that both sides agree. */
  private void choose(
      int peer,
      Map<String, @Nullable Endpoint[]> reached,
      Map<String, BitSet> theirReach,
      Map<String, ModuleAddress> figures) {
    Endpoint best = null;
    ModuleAddress bestOffer = null;
    for (Map.Entry<String, ModuleAddress> entry : figures.entrySet()) {
      @Nullable Endpoint[] endpoints = reached.get(entry.getKey());
      Endpoint endpoint = endpoints == null ? null : endpoints[peer];
      if (endpoint != null
          && reaches(theirReach, entry.getKey(), rank)
          && (bestOffer == null || entry.getValue().beats(bestOffer))) {
        best = endpoint;
        bestOffer = entry.getValue();
      }
    }
    for (Map.Entry<String, @Nullable Endpoint[]> entry : reached.entrySet()) {
      Endpoint endpoint = entry.getValue()[peer];
      if (endpoint == null || endpoint.equals(best)) {
        continue;
      }
      if (reaches(theirReach, entry.getKey(), rank)) {
        String standing = Rejections.standing(endpoint.module().limits());
        rejections.declined(peer, entry.getKey(), "ranks lower, with " + standing);
      } else {
        rejections.declinedByPeer(peer, entry.getKey());
      }
      endpoint.module().removePeer(endpoint);
    }
    if (best != null) {
      chosen[peer] = best;
    }
  }

  private @Nullable Pair firstUnconnected(List<Map<String, BitSet>> reaches) {
    for (int a = 0; a < chosen.length; a++) {
      for (int b = a; b < chosen.length; b++) {
        boolean connected = false;
        for (Map.Entry<String, BitSet> entry : reaches.get(a).entrySet()) {
          connected |= entry.getValue().get(b) && reaches(reaches.get(b), entry.getKey(), a);
        }
        if (!connected) {
          return new Pair(a, b);
        }
      }
    }
    return null;
  }

  private List<Endpoint> result() {
    boolean verbose = job.parameters().get(Registry.VERBOSE) > 0;
    List<Endpoint> endpoints = new ArrayList<>();
    for (Endpoint endpoint : chosen) {
      endpoints.add(Objects.requireNonNull(endpoint));
      if (verbose) {
        Log.report(rejections.describe(endpoint));
      }
    }
    return List.copyOf(endpoints);
  }

  private static boolean reaches(Map<String, BitSet> reach, String key, int peer) {
    BitSet peers = reach.get(key);
    return peers != null && peers.get(peer);
  }

  private static BitSet ranksIn(@Nullable Endpoint[] endpoints) {
    BitSet ranks = new BitSet();
    for (int peer = 0; peer < endpoints.length; peer++) {
      ranks.set(peer, endpoints[peer] != null);
    }
    return ranks;
  }
}
