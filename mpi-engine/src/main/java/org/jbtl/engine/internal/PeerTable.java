package org.jbtl.engine.internal;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Rail;
import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/**
 * The processes that one {@link Btl} reaches, by id: this process's job, or two groups that have
 * connected. An id joins a job's number to a rank in it, so it means the same in every process. An
 * entry is made on first use. Thread-safe.
 */
public final class PeerTable {
  private static final int RANK_BITS = 20;

  /** The endpoint by which each worker reaches one process. */
  private record Entry(Map<Integer, Endpoint> lanes) {}

  private final Btl btl;
  private final ProcessGroup members;
  private final Map<Long, Entry> entries = new ConcurrentHashMap<>();
  private final Set<Long> suspects = ConcurrentHashMap.newKeySet();

  /** Takes the id of each of the transports' ranks. */
  PeerTable(Btl btl, ProcessGroup members) {
    this.btl = btl;
    this.members = members;
  }

  static PeerTable ofJob(Btl btl) {
    return new PeerTable(
        btl, ProcessGroup.range(btl.job().id() << RANK_BITS & Long.MAX_VALUE, btl.size()));
  }

  public Btl btl() {
    return btl;
  }

  public ProcessGroup members() {
    return members;
  }

  public long self() {
    return members.processAt(btl.rank());
  }

  public long idOf(Peer peer) {
    return members.processAt(peer.rank());
  }

  /** Describes a process without making an entry for it. */
  public Peer describe(long process) {
    return btl.job().peers().get(members.rankOf(process));
  }

  public boolean isLocal(long process) {
    return btl.job().isLocal(members.rankOf(process));
  }

  public int hostOf(long process) {
    return btl.job().hostOf(members.rankOf(process));
  }

  /** Returns the processes whose death another has reported, as a set that may be changed. */
  public Set<Long> suspects() {
    return suspects;
  }

  /** Returns the endpoint by which a worker reaches a process, or null if it has none yet. */
  public @Nullable Endpoint lane(long process, int worker) {
    return entry(process).lanes.get(worker);
  }

  /** Returns the paths over which a worker may stripe, or none if there is only one. */
  public List<Rail> rails(long process, int worker) {
    List<Rail> rails = worker == 0 ? btl.rails(members.rankOf(process)) : List.of();
    return rails.size() > 1 ? rails : List.of();
  }

  void addLane(long process, int worker, Endpoint endpoint) {
    entry(process).lanes.put(worker, endpoint);
  }

  /** Returns the number of processes that have an entry. */
  public int size() {
    return entries.size();
  }

  private Entry entry(long process) {
    Entry known = entries.get(process);
    if (known != null) {
      return known;
    }
    Entry made = new Entry(new ConcurrentHashMap<>());
    made.lanes.put(0, btl.endpoint(members.rankOf(process)));
    return Objects.requireNonNullElse(entries.putIfAbsent(process, made), made);
  }
}
