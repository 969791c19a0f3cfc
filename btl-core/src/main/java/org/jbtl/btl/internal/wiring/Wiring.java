package org.jbtl.btl.internal.wiring;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Rail;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.Registry;
import org.jspecify.annotations.Nullable;

/**
 * Opens modules and chooses among them for each pair of ranks, so that both ranks choose the same.
 *
 * <p>A round has two exchanges: each module's address, then whom each module reaches. The highly
 * exclusive components go first, and the rest are opened only if a pair is left unconnected. A lazy
 * job connects each host in this way, and chooses for other peers on first use, by their addresses
 * alone.
 */
public final class Wiring {
  // These stand in the second exchange for whatever an earlier round chose, and for the ranks that
  // this one tried.
  private static final String EARLIER = "";
  private static final String TRIED = "?";

  private record Pair(int lower, int higher) {}

  private record Round(
      Map<String, BtlModule> opened,
      Map<String, ModuleAddress> mine,
      List<Map<String, ModuleAddress>> offers) {}

  private final Bootstrap bootstrap;
  private final Job job;
  private final int rank;
  private final List<BtlModule> modules = new ArrayList<>();
  private final List<Round> rounds = new ArrayList<>();
  private final Map<Integer, List<Rail>> chosen = new ConcurrentHashMap<>();
  private final BitSet tried = new BitSet();
  private final Rejections rejections;
  private int endpoints;

  public Wiring(Bootstrap bootstrap, Job job) {
    this.bootstrap = bootstrap;
    this.job = job;
    this.rank = job.self().rank();
    this.rejections = new Rejections(job);
  }

  /**
   * Returns the modules that serve a rank, or may yet. The others, or all on failure, are closed.
   *
   * @param known every component, so that reports can name those that were not selected
   */
  public List<BtlModule> connect(List<BtlComponent> selected, List<BtlComponent> known) {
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
    List<BtlModule> kept = new ArrayList<>();
    try {
      connectInRounds(first, rest);
      for (int peer = tried.nextSetBit(0); peer >= 0; peer = tried.nextSetBit(peer + 1)) {
        report(peer);
      }
      for (BtlModule module : modules) {
        if (!module.endpoints().isEmpty() || (job.isLazy() && module.has(Capability.LATE_PEERS))) {
          kept.add(module);
        }
      }
      return kept;
    } finally {
      for (BtlModule module : modules) {
        if (!kept.contains(module)) {
          module.close();
        }
      }
    }
  }

  /**
   * Returns the rails to a peer, best first, or null if it has yet to be looked up. Any thread may
   * ask.
   */
  public @Nullable List<Rail> railsTo(int peer) {
    return chosen.get(peer);
  }

  /** Returns the rails of every peer that has some. */
  public Collection<List<Rail>> all() {
    return chosen.values();
  }

  /** Returns how many endpoints have been chosen. */
  public int endpoints() {
    return endpoints;
  }

  /** Connects a peer of a lazy job, unless that has been done. */
  public List<Rail> lookUp(int peer) {
    for (int i = 0; i < rounds.size() && !chosen.containsKey(peer); i++) {
      Round round = rounds.get(i);
      Map<String, ModuleAddress> theirs = round.offers.get(peer);
      List<Rail> rails = new ArrayList<>();
      for (String key : bestFirst(rank < peer ? round.mine : theirs)) {
        BtlModule module = round.opened.get(key);
        boolean suits =
            module == null
                || (module.has(Capability.LATE_PEERS)
                    && (rails.isEmpty() || isFurtherRail(module, rails)));
        Endpoint endpoint = suits ? tryAdding(round, key, peer, theirs) : null;
        if (endpoint != null) {
          rails.add(new Rail(numberIn(key), endpoint));
        }
      }
      if (keep(peer, rails)) {
        report(peer);
      }
    }
    List<Rail> rails = chosen.get(peer);
    if (rails == null) {
      throw rejections.unreachable(peer);
    }
    return rails;
  }

  private void connectInRounds(List<BtlComponent> first, List<BtlComponent> rest) {
    List<Map<String, BitSet>> reaches = round(first);
    if (job.isLazy()) {
      var _ = round(rest);
    } else if (firstUnconnected(reaches) == null) {
      for (BtlComponent component : rest) {
        rejections.unneeded(component);
      }
    } else {
      Pair apart = firstUnconnected(round(rest));
      if (apart != null) {
        throw rejections.unreachable(bootstrap, apart.lower, apart.higher);
      }
    }
  }

  /** Returns whom each rank's modules reach. */
  private List<Map<String, BitSet>> round(List<BtlComponent> components) {
    Map<String, BtlModule> opened = new LinkedHashMap<>();
    Map<String, ModuleAddress> mine = new LinkedHashMap<>();
    for (BtlComponent component : components) {
      open(component, opened, mine);
    }
    Round round = new Round(opened, mine, Modex.ofAddresses(bootstrap, job.isLazy(), mine));
    boolean waitsForUse = job.isLazy();
    for (BtlModule module : opened.values()) {
      waitsForUse &= module.has(Capability.LATE_PEERS);
    }
    if (job.isLazy()) {
      rounds.add(round);
    }
    Map<String, BitSet> myReach = new LinkedHashMap<>();
    BitSet now = new BitSet();
    BitSet earlier = new BitSet();
    myReach.put(TRIED, now);
    myReach.put(EARLIER, earlier);
    for (String key : mine.keySet()) {
      myReach.put(key, new BitSet());
    }
    Map<Integer, Map<String, Endpoint>> reached = new LinkedHashMap<>();
    for (Peer peer : waitsForUse ? job.neighbours() : job.peers()) {
      (chosen.containsKey(peer.rank()) ? earlier : now).set(peer.rank());
      if (now.get(peer.rank())) {
        reached.put(peer.rank(), reach(round, peer.rank(), myReach));
      }
    }
    tried.or(now);
    List<Map<String, BitSet>> reaches = Modex.ofRanks(bootstrap, job.isLazy(), myReach);
    for (Map.Entry<Integer, Map<String, Endpoint>> entry : reached.entrySet()) {
      int peer = entry.getKey();
      choose(peer, entry.getValue(), reaches.get(peer), round.offers.get(Math.min(rank, peer)));
    }
    return reaches;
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

  private Map<String, Endpoint> reach(Round round, int peer, Map<String, BitSet> myReach) {
    Map<String, ModuleAddress> theirs = round.offers.get(peer);
    Map<String, Endpoint> candidates = new LinkedHashMap<>();
    for (String key : round.mine.keySet()) {
      Endpoint endpoint = tryAdding(round, key, peer, theirs);
      if (endpoint != null) {
        candidates.put(key, endpoint);
        Objects.requireNonNull(myReach.get(key)).set(peer);
      }
    }
    return candidates;
  }

  private @Nullable Endpoint tryAdding(
      Round round, String key, int peer, Map<String, ModuleAddress> theirs) {
    BtlModule module = round.opened.get(key);
    ModuleAddress mine = round.mine.get(key);
    try {
      if (module == null || mine == null) {
        throw new UnavailableException(
            mine == null ? "not selected on rank " + rank : mine.refusal());
      }
      return module.addPeer(job.peers().get(peer), addressIn(theirs.get(key), mine, peer));
    } catch (UnavailableException e) {
      rejections.declined(peer, key, String.valueOf(e.getMessage()));
      return null;
    }
  }

  private byte[] addressIn(@Nullable ModuleAddress theirs, ModuleAddress mine, int peer)
      throws UnavailableException {
    if (theirs == null) {
      throw new UnavailableException("not selected on rank " + peer);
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
              + peer);
    }
    return theirs.address();
  }

  /** Ranks the candidates by the figures of the pair's lower rank, so that both sides agree. */
  private void choose(
      int peer,
      Map<String, Endpoint> candidates,
      Map<String, BitSet> theirReach,
      Map<String, ModuleAddress> figures) {
    List<Rail> rails = new ArrayList<>();
    for (String key : bestFirst(figures)) {
      Endpoint endpoint = candidates.get(key);
      if (endpoint == null) {
        continue;
      }
      boolean mutual = reaches(theirReach, key, rank) || !reaches(theirReach, TRIED, rank);
      if (mutual && (rails.isEmpty() || isFurtherRail(endpoint.module(), rails))) {
        rails.add(new Rail(numberIn(key), endpoint));
        continue;
      }
      if (mutual) {
        rejections.declined(
            peer, key, "ranks lower, with " + Rejections.standing(endpoint.module().limits()));
      } else {
        rejections.declinedByPeer(peer, key);
      }
      endpoint.module().removePeer(endpoint);
    }
    var _ = keep(peer, rails);
  }

  private boolean isFurtherRail(BtlModule module, List<Rail> rails) {
    return module.has(Capability.RAIL)
        && module.name().equals(rails.getFirst().endpoint().module().name())
        && rails.size() < job.parameters().get(Registry.MAX_RAILS);
  }

  private boolean keep(int peer, List<Rail> rails) {
    if (!rails.isEmpty()) {
      chosen.put(peer, List.copyOf(rails));
      endpoints += rails.size();
    }
    return !rails.isEmpty();
  }

  private void report(int peer) {
    List<Rail> rails = lookUp(peer);
    if (job.parameters().get(Registry.VERBOSE) > 0) {
      Log.report(
          rejections.describe(rails.getFirst().endpoint())
              + (rails.size() > 1 ? "; long data takes " + rails.size() + " rails" : ""));
    }
    rejections.forget(peer);
  }

  private static @Nullable Pair firstUnconnected(List<Map<String, BitSet>> reaches) {
    for (int a = 0; a < reaches.size(); a++) {
      for (int b = a; b < reaches.size(); b++) {
        boolean connected = false;
        for (Map.Entry<String, BitSet> entry : reaches.get(a).entrySet()) {
          connected |=
              !entry.getKey().equals(TRIED)
                  && entry.getValue().get(b)
                  && reaches(reaches.get(b), entry.getKey(), a);
        }
        if (!connected) {
          return new Pair(a, b);
        }
      }
    }
    return null;
  }

  private static List<String> bestFirst(Map<String, ModuleAddress> figures) {
    List<String> keys = new ArrayList<>();
    for (Map.Entry<String, ModuleAddress> offer : figures.entrySet()) {
      int place = 0;
      while (place < keys.size()
          && !offer.getValue().beats(Objects.requireNonNull(figures.get(keys.get(place))))) {
        place++;
      }
      keys.add(place, offer.getKey());
    }
    return keys;
  }

  private static int numberIn(String key) {
    int mark = key.lastIndexOf('#');
    return mark < 0 ? 0 : Integer.parseInt(key.substring(mark + 1)) - 1;
  }

  private static boolean reaches(Map<String, BitSet> reach, String key, int peer) {
    BitSet peers = reach.get(key);
    return peers != null && peers.get(peer);
  }
}
