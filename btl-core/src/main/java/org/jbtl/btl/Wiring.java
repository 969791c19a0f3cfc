package org.jbtl.btl;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.internal.Cards;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.Registry;
import org.jspecify.annotations.Nullable;

/**
 * Opens modules and chooses one for each pair of ranks, so that both ranks choose the same.
 *
 * <p>A round has two exchanges: each module's address, then whom each module reaches. The highly
 * exclusive components go first, and the rest are opened only if a pair is left unconnected.
 */
final class Wiring {
  private static final int MAX_REASON_CHARS = 1000;

  /** What one rank says of one module: where it is and how it ranks, or why it did not open. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Offer(
      String refusal, byte[] address, int exclusivity, int latency, int bandwidth, int maxSend) {
    boolean beats(Offer other) {
      if (exclusivity != other.exclusivity) {
        return exclusivity > other.exclusivity;
      }
      return latency != other.latency ? latency < other.latency : bandwidth > other.bandwidth;
    }
  }

  private final Bootstrap bootstrap;
  private final Job job;
  private final int rank;
  private final List<BtlModule> modules = new ArrayList<>();
  private final @Nullable Endpoint[] chosen;
  private final List<List<String>> notes = new ArrayList<>();

  Wiring(Bootstrap bootstrap, Job job) {
    this.bootstrap = bootstrap;
    this.job = job;
    this.rank = job.self().rank();
    this.chosen = new Endpoint[job.peers().size()];
    for (int i = 0; i < chosen.length; i++) {
      notes.add(new ArrayList<>(0));
    }
  }

  /**
   * Returns an endpoint for each rank. Modules that serve no rank, or all on failure, are closed.
   */
  List<Endpoint> connect(List<BtlComponent> components) {
    List<BtlComponent> first = new ArrayList<>();
    List<BtlComponent> rest = new ArrayList<>();
    for (BtlComponent component : components) {
      int exclusivity = job.parameters().get(component.common().exclusivity);
      (exclusivity >= Limits.HIGH_EXCLUSIVITY ? first : rest).add(component);
    }
    boolean connected = false;
    try {
      if (!round(first)) {
        round(rest);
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

  /** Returns whether every rank of the job now reaches every other. */
  private boolean round(List<BtlComponent> components) {
    Map<String, BtlModule> opened = new LinkedHashMap<>();
    Map<String, Offer> mine = new LinkedHashMap<>();
    for (BtlComponent component : components) {
      open(component, opened, mine);
    }
    List<Map<String, Offer>> offers = new ArrayList<>();
    for (byte[] card : bootstrap.allGather(Cards.write(out -> writeOffers(out, mine)))) {
      offers.add(Cards.read(card, 0, Wiring::readOffers));
    }
    Map<String, @Nullable Endpoint[]> reached = new LinkedHashMap<>();
    for (Map.Entry<String, Offer> offer : mine.entrySet()) {
      String key = offer.getKey();
      reached.put(key, reach(key, offer.getValue(), opened.get(key), offers));
    }
    List<Map<String, BitSet>> reaches = new ArrayList<>();
    for (byte[] card : bootstrap.allGather(Cards.write(out -> writeReach(out, reached)))) {
      reaches.add(Cards.read(card, 0, Wiring::readReach));
    }
    for (int peer = 0; peer < chosen.length; peer++) {
      choose(peer, reached, reaches.get(peer), offers.get(Math.min(rank, peer)));
    }
    return connectsAll(reaches);
  }

  private void open(
      BtlComponent component, Map<String, BtlModule> opened, Map<String, Offer> offers) {
    try {
      int index = 0;
      for (BtlModule module : component.open(job)) {
        modules.add(module);
        String key = index++ == 0 ? component.name() : component.name() + "#" + index;
        Limits limits = module.limits();
        opened.put(key, module);
        offers.put(
            key,
            new Offer(
                "",
                module.address(),
                limits.exclusivity(),
                limits.latency(),
                limits.bandwidth(),
                limits.maxSend()));
      }
    } catch (UnavailableException e) {
      String reason = "unavailable on rank " + rank + ": " + e.getMessage();
      reason = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
      offers.put(component.name(), new Offer(reason, new byte[0], 0, 0, 0, 0));
    }
  }

  private @Nullable Endpoint[] reach(
      String key, Offer mine, @Nullable BtlModule module, List<Map<String, Offer>> offers) {
    @Nullable Endpoint[] endpoints = new Endpoint[chosen.length];
    for (Peer peer : job.peers()) {
      if (chosen[peer.rank()] != null) {
        continue;
      }
      Offer theirs = offers.get(peer.rank()).get(key);
      try {
        if (module == null) {
          throw new UnavailableException(mine.refusal);
        }
        endpoints[peer.rank()] = module.addPeer(peer, addressIn(theirs, mine, peer));
      } catch (UnavailableException e) {
        notes.get(peer.rank()).add(key + ": " + e.getMessage());
      }
    }
    return endpoints;
  }

  private static byte[] addressIn(@Nullable Offer theirs, Offer mine, Peer peer)
      throws UnavailableException {
    if (theirs == null) {
      throw new UnavailableException("not selected on rank " + peer.rank());
    }
    if (!theirs.refusal.isEmpty()) {
      throw new UnavailableException(theirs.refusal);
    }
    if (theirs.maxSend != mine.maxSend) {
      throw new UnavailableException(
          "max_send_size is "
              + mine.maxSend
              + " here and "
              + theirs.maxSend
              + " on rank "
              + peer.rank());
    }
    return theirs.address;
  }

  /** Ranks the candidates by the figures of the pair's lower rank, so that both sides agree. */
  private void choose(
      int peer,
      Map<String, @Nullable Endpoint[]> reached,
      Map<String, BitSet> theirReach,
      Map<String, Offer> figures) {
    Endpoint best = null;
    Offer bestOffer = null;
    for (Map.Entry<String, Offer> entry : figures.entrySet()) {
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
      if (endpoint != null && !endpoint.equals(best)) {
        String why =
            reaches(theirReach, entry.getKey(), rank)
                ? "ranks lower, with " + standing(endpoint)
                : "declined by rank " + peer + ", which says why";
        notes.get(peer).add(entry.getKey() + ": " + why);
        endpoint.module().removePeer(endpoint);
      }
    }
    if (best != null) {
      chosen[peer] = best;
    }
  }

  private boolean connectsAll(List<Map<String, BitSet>> reaches) {
    for (int a = 0; a < chosen.length; a++) {
      for (int b = a; b < chosen.length; b++) {
        boolean connected = false;
        for (Map.Entry<String, BitSet> entry : reaches.get(a).entrySet()) {
          connected |= entry.getValue().get(b) && reaches(reaches.get(b), entry.getKey(), a);
        }
        if (!connected) {
          return false;
        }
      }
    }
    return true;
  }

  private List<Endpoint> result() {
    boolean verbose = job.parameters().get(Registry.VERBOSE) > 0;
    List<Endpoint> endpoints = new ArrayList<>();
    for (Peer peer : job.peers()) {
      Endpoint endpoint = chosen[peer.rank()];
      List<String> declined = notes.get(peer.rank());
      if (endpoint == null) {
        throw new BtlException(
            Reason.UNREACHABLE,
            job.self()
                + " cannot reach "
                + peer
                + " with the transports selected:\n  "
                + String.join("\n  ", declined));
      }
      if (verbose) {
        Log.report(
            "jbtl: "
                + job.self()
                + " reaches "
                + endpoint
                + " ("
                + standing(endpoint)
                + ")"
                + (declined.isEmpty() ? "" : "; not " + String.join("; not ", declined)));
      }
      endpoints.add(endpoint);
    }
    return List.copyOf(endpoints);
  }

  private static String standing(Endpoint endpoint) {
    Limits limits = endpoint.module().limits();
    return "exclusivity "
        + limits.exclusivity()
        + ", latency "
        + limits.latency()
        + " ns, bandwidth "
        + limits.bandwidth()
        + " Mbit/s";
  }

  private static boolean reaches(Map<String, BitSet> reach, String key, int peer) {
    BitSet peers = reach.get(key);
    return peers != null && peers.get(peer);
  }

  private static void writeOffers(DataOutputStream out, Map<String, Offer> offers)
      throws IOException {
    for (Map.Entry<String, Offer> entry : offers.entrySet()) {
      Offer offer = entry.getValue();
      out.writeUTF(entry.getKey());
      out.writeUTF(offer.refusal);
      Cards.writeBytes(out, offer.address);
      out.writeInt(offer.exclusivity);
      out.writeInt(offer.latency);
      out.writeInt(offer.bandwidth);
      out.writeInt(offer.maxSend);
    }
  }

  private static Map<String, Offer> readOffers(DataInputStream in) throws IOException {
    Map<String, Offer> offers = new LinkedHashMap<>();
    while (in.available() > 0) {
      offers.put(
          in.readUTF(),
          new Offer(
              in.readUTF(),
              Cards.readBytes(in),
              in.readInt(),
              in.readInt(),
              in.readInt(),
              in.readInt()));
    }
    return offers;
  }

  private static void writeReach(DataOutputStream out, Map<String, @Nullable Endpoint[]> reached)
      throws IOException {
    for (Map.Entry<String, @Nullable Endpoint[]> entry : reached.entrySet()) {
      BitSet peers = new BitSet();
      for (int peer = 0; peer < entry.getValue().length; peer++) {
        peers.set(peer, Objects.nonNull(entry.getValue()[peer]));
      }
      out.writeUTF(entry.getKey());
      Cards.writeBytes(out, peers.toByteArray());
    }
  }

  private static Map<String, BitSet> readReach(DataInputStream in) throws IOException {
    Map<String, BitSet> reach = new LinkedHashMap<>();
    while (in.available() > 0) {
      reach.put(in.readUTF(), BitSet.valueOf(Cards.readBytes(in)));
    }
    return reach;
  }
}
