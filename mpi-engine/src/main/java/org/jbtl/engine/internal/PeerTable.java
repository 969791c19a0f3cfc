package org.jbtl.engine.internal;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/**
 * The processes that this one has dealt with, by id. An id joins a job's number to a rank in it, so
 * it means the same in every process. An entry is made on first use. Thread-safe.
 */
public final class PeerTable {
  private static final int RANK_BITS = 20;

  /** The endpoint by which each worker reaches one process. */
  private record Entry(Map<Integer, Endpoint> lanes) {}

  private final Btl btl;
  private final long firstOfJob;
  private final Map<Long, Entry> entries = new ConcurrentHashMap<>();

  PeerTable(Btl btl) {
    this.btl = btl;
    firstOfJob = btl.job().id() << RANK_BITS & Long.MAX_VALUE;
  }

  /** Returns the processes that were started together with this one. */
  public ProcessGroup job() {
    return ProcessGroup.range(firstOfJob, btl.size());
  }

  public long self() {
    return firstOfJob + btl.rank();
  }

  public long idOf(Peer peer) {
    return firstOfJob + peer.rank();
  }

  /** Describes a process without making an entry for it. */
  public Peer describe(long process) {
    return btl.job().peers().get(Math.toIntExact(process - firstOfJob));
  }

  /** Returns whether the death of some process of the job can be seen only over a connection. */
  public boolean hasDistantPeers() {
    for (Peer peer : btl.job().peers()) {
      if (!peer.visible()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the endpoint by which a worker reaches a process, or null if it has none yet. */
  public @Nullable Endpoint lane(long process, int worker) {
    return entry(process).lanes.get(worker);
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
    made.lanes.put(0, btl.endpoint(describe(process).rank()));
    return Objects.requireNonNullElse(entries.putIfAbsent(process, made), made);
  }
}
