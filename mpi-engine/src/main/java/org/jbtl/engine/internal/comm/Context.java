package org.jbtl.engine.internal.comm;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.Team;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of a communicator's traffic: its groups, its worker, and the channels that its id
 * opens. {@link Contexts} derives new ones. It takes the worker's lock itself.
 */
public final class Context {
  // The channels, by the low bits of their ids.
  private static final int POINT_TO_POINT = 0;
  private static final int COLLECTIVE = Channel.COLLECTIVE_BIT;
  private static final int LOCAL_COLLECTIVE = Channel.COLLECTIVE_BIT + 1;
  static final int GROUP_CREATION = 1;
  static final int INTERCOMM_CREATION = 2;
  private static final int OBJECT_PARTS = 3;

  private final Worker worker;
  private final int rank;
  private final ProcessGroup group;
  private final @Nullable ProcessGroup remoteGroup;
  private final @Nullable Topology topology;
  private long id;
  private volatile String name = "";

  /** Whether every member would move it to another worker. */
  boolean movable;

  // Null until the ranks have agreed on an id.
  private @Nullable Channel pointToPoint;
  private @Nullable Channel collective;
  private @Nullable Channel localCollective;
  private @Nullable Team team;
  private final Map<Integer, Channel> sideChannels = new HashMap<>();
  private @Nullable Recovery recovery;
  private @Nullable MpiError revocation;
  private volatile boolean freed;

  Context(
      Worker worker,
      ProcessGroup group,
      @Nullable ProcessGroup remoteGroup,
      @Nullable Topology topology) {
    this.worker = worker;
    this.rank = group.rankOf(worker.peers().self());
    this.group = group;
    this.remoteGroup = remoteGroup;
    this.topology = topology;
  }

  /** Returns a context with no parent, whose id is known beforehand. */
  public static Context predefined(Worker worker, long id, ProcessGroup group, String name) {
    Context context = new Context(worker, group, null, null).open(id);
    context.setName(name);
    return context;
  }

  public Worker worker() {
    return worker;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.size();
  }

  public ProcessGroup group() {
    return group;
  }

  /** Returns the processes that ranks in calls stand for: the remote group, if there is one. */
  public ProcessGroup peers() {
    return remoteGroup == null ? group : remoteGroup;
  }

  public boolean isInter() {
    return remoteGroup != null;
  }

  public Channel pointToPoint() {
    return opened(pointToPoint);
  }

  public Team team() {
    return opened(team);
  }

  /** Returns the channel for whatever follows the envelope of an object. */
  public Channel objectParts() {
    return sideChannel(OBJECT_PARTS);
  }

  /** Notes that no more calls will be made; those under way go on. */
  public void free() {
    worker.enter();
    try {
      if (team != null && !freed) {
        team.free();
        worker.contexts().remove(this);
        if (revocation != null) {
          opened(pointToPoint).revoke(revocation);
        }
      }
      freed = true;
    } finally {
      worker.leave();
    }
  }

  public boolean isFreed() {
    return freed;
  }

  /** Returns what deals with failures, which is made on first use. The caller holds the lock. */
  public Recovery recovery() {
    if (recovery == null) {
      var _ = team();
      recovery = new Recovery(this);
    }
    return recovery;
  }

  boolean isRevoked() {
    return revocation != null;
  }

  /** Fails every operation here, now and later. */
  void revokeLocally() {
    MpiError cause = ErrorClass.REVOKED.error("the communicator has been revoked");
    revocation = cause;
    team().revoke(cause);
    for (Channel channel :
        new HashSet<>(List.of(opened(pointToPoint), opened(collective), opened(localCollective)))) {
      channel.revoke(cause);
    }
    sideChannels.values().forEach(channel -> channel.revoke(cause));
  }

  public @Nullable Topology topologyOrNull() {
    return topology;
  }

  /** Returns the topology if it is of this kind, or throws ERR_TOPOLOGY. */
  public <T extends Topology> T topology(Class<T> kind, String description) {
    if (!kind.isInstance(topology)) {
      throw ErrorClass.TOPOLOGY.error("this call needs a communicator with " + description);
    }
    return kind.cast(topology);
  }

  public String name() {
    return name;
  }

  /** Sets the name, which reports and errors use too. */
  public void setName(String newName) {
    name = newName;
    if (!newName.isEmpty()
        && pointToPoint != null
        && collective != null
        && localCollective != null) {
      pointToPoint.setName(newName);
      collective.setName(newName);
      localCollective.setName(newName);
    }
  }

  /** Returns a context of some of these processes, which is usable once it has been opened. */
  Context child(ProcessGroup members, @Nullable Topology shape) {
    return new Context(worker, members, null, shape);
  }

  Context twinOn(Worker other) {
    return new Context(other, group, remoteGroup, topology);
  }

  long id() {
    return id;
  }

  Context open(long agreed) {
    worker.enter();
    try {
      id = agreed;
      pointToPoint = new Channel(worker, id + POINT_TO_POINT, rank, peers());
      collective = new Channel(worker, id + COLLECTIVE, rank, peers()).forCollectives();
      localCollective =
          isInter()
              ? new Channel(worker, id + LOCAL_COLLECTIVE, rank, group).forCollectives()
              : collective;
      team = new Team(rank, group, localCollective, collective);
      setName(name);
      worker.contexts().add(this);
      return this;
    } finally {
      worker.leave();
    }
  }

  /** Returns a channel for messages with the program's tags that the program must not see. */
  Channel sideChannel(int purpose) {
    worker.enter();
    try {
      if (team == null || revocation != null) {
        throw Objects.requireNonNullElseGet(revocation, Context::notOpen);
      }
      return sideChannels.computeIfAbsent(
          purpose, _ -> new Channel(worker, id + purpose, rank, peers()));
    } finally {
      worker.leave();
    }
  }

  private static <T> T opened(@Nullable T part) {
    if (part == null) {
      throw notOpen();
    }
    return part;
  }

  private static MpiError notOpen() {
    return ErrorClass.COMM.error("the request of the iDup that made this communicator is not done");
  }
}
