package org.jbtl.btl.internal.wiring;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.internal.Registry;
import org.jbtl.mca.Parameters;

/** Why each transport does not serve each peer, and the reports that are made of that. */
final class Rejections {
  private static final int MAX_REASON_CHARS = 1000;

  private final Job job;
  private final Map<String, String> forAll = new LinkedHashMap<>();
  private final Map<Integer, Map<String, String>> byPeer = new HashMap<>();

  Rejections(Job job) {
    this.job = job;
  }

  static String shorten(String reason) {
    return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
  }

  static String standing(Limits limits) {
    return "exclusivity "
        + limits.exclusivity()
        + ", latency "
        + limits.latency()
        + " ns, bandwidth "
        + limits.bandwidth()
        + " Mbit/s";
  }

  void excluded(BtlComponent component) {
    Parameters values = job.parameters();
    forAll.put(
        component.name(),
        "excluded by btl="
            + Registry.SELECTION.format(values.get(Registry.SELECTION))
            + " (from "
            + values.source(Registry.SELECTION.name())
            + ")");
  }

  void unneeded(BtlComponent component) {
    forAll.put(component.name(), "more exclusive transports connect all ranks");
  }

  void declined(int peer, String module, String reason) {
    if (!byPeer.containsKey(peer)) {
      byPeer.put(peer, new TreeMap<>());
    }
    Objects.requireNonNull(byPeer.get(peer)).put(module, reason);
  }

  void declinedByPeer(int peer, String module) {
    declined(peer, module, "declined by rank " + peer);
  }

  /** Drops the reasons about a peer that has been reached. */
  void forget(int peer) {
    byPeer.remove(peer);
  }

  /** Explains, from this side alone, why a peer is not reached. */
  BtlException unreachable(int peer) {
    return explain(job.self().rank(), peer, about(peer), Map.of());
  }

  /** Says which transport reaches a peer, and why not the others. */
  String describe(Endpoint chosen) {
    StringBuilder text = new StringBuilder("jbtl: ");
    text.append(job.self()).append(" reaches ").append(chosen);
    text.append(" (").append(standing(chosen.module().limits())).append(')');
    for (Map.Entry<String, String> reason : about(chosen.peer().rank()).entrySet()) {
      text.append("; not ").append(reason.getKey()).append(": ").append(reason.getValue());
    }
    return text.toString();
  }

  /**
   * Explains why two ranks are not connected; every rank calls it, with the same two. All of them
   * get the whole story, since the launcher may end the others as soon as one has failed.
   */
  BtlException unreachable(Bootstrap bootstrap, int a, int b) {
    int rank = job.self().rank();
    int from = rank == b ? b : a;
    int to = rank == b ? a : b;
    List<Map<String, String>> all = Modex.ofReasons(bootstrap, rank == from ? about(to) : Map.of());
    return explain(from, to, all.get(from), all.get(to));
  }

  private BtlException explain(
      int from, int to, Map<String, String> own, Map<String, String> others) {
    StringBuilder text = new StringBuilder();
    text.append(job.peers().get(from)).append(" cannot reach ").append(job.peers().get(to));
    text.append(" with the transports selected:");
    Map<String, String> theirs = new LinkedHashMap<>(others);
    for (Map.Entry<String, String> reason : own.entrySet()) {
      text.append("\n  ").append(reason.getKey()).append(": ").append(reason.getValue());
      String other = theirs.remove(reason.getKey());
      if (other != null && !other.equals(reason.getValue())) {
        text.append("; rank ").append(to).append(" says: ").append(other);
      }
    }
    for (String module : theirs.keySet()) {
      text.append("\n  ").append(module).append(": only rank ").append(to).append(" has it");
    }
    return new BtlException(Reason.UNREACHABLE, text.toString());
  }

  private Map<String, String> about(int peer) {
    Map<String, String> rejections = new TreeMap<>(forAll);
    rejections.putAll(byPeer.getOrDefault(peer, Map.of()));
    return rejections;
  }
}
