package org.jbtl.mpi.internal.comm;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Planner;
import org.jbtl.mpi.internal.coll.Team;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of a communicator: its groups, and the channels that its context opens. Contexts
 * are never reused. {@link Communicators} derives new ones.
 */
public final class Communicator {
  // The channels, by the low bits of their contexts.
  private static final int POINT_TO_POINT = 0;
  private static final int COLLECTIVE = Channel.COLLECTIVE_BIT;
  private static final int LOCAL_COLLECTIVE = Channel.COLLECTIVE_BIT + 1;
  static final int GROUP_CREATION = 1;
  static final int INTERCOMM_CREATION = 2;

  private final Engine engine;
  private final Planner planner;
  private final int rank;
  private final int[] group;
  private final int @Nullable [] remoteGroup;
  private final @Nullable Topology topology;
  private long context;
  private String name = "";

  // Null until the ranks have agreed on a context.
  private @Nullable Channel pointToPoint;
  private @Nullable Channel collective;
  private @Nullable Channel localCollective;
  private @Nullable Team team;

  /** Creates a communicator with no parent. Nobody may change the groups. */
  public Communicator(Engine engine, Planner planner, long context, int rank, int[] group) {
    this(engine, planner, rank, group, null, null);
    open(context);
  }

  private Communicator(
      Engine engine,
      Planner planner,
      int rank,
      int[] group,
      int @Nullable [] remoteGroup,
      @Nullable Topology topology) {
    this.engine = engine;
    this.planner = planner;
    this.rank = rank;
    this.group = group;
    this.remoteGroup = remoteGroup;
    this.topology = topology;
  }

  public Engine engine() {
    return engine;
  }

  public long context() {
    return context;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.length;
  }

  /** Returns the process numbers of this rank's group, which the caller must not change. */
  public int[] group() {
    return group;
  }

  /** Returns the processes that ranks in calls stand for: the remote group, if there is one. */
  public int[] peers() {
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

  /** Notes that no more calls will be made; those under way go on. */
  public void free() {
    if (team != null) {
      team.free();
    }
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
    if (!name.isEmpty() && pointToPoint != null && collective != null && localCollective != null) {
      pointToPoint.setName(name);
      collective.setName(name);
      localCollective.setName(name);
    }
  }

  /** Returns one of the {@link Groups} results; only the same communicator is identical. */
  public int compareWith(Communicator other) {
    if (equals(other)) {
      return Groups.IDENT;
    }
    if (isInter() != other.isInter()) {
      return Groups.UNEQUAL;
    }
    int groups =
        Math.max(Groups.compare(group, other.group), Groups.compare(peers(), other.peers()));
    return Math.max(groups, Groups.CONGRUENT);
  }

  /** Returns a communicator of this process, which is usable once it has been opened. */
  Communicator child(int[] members, int @Nullable [] remoteMembers, @Nullable Topology shape) {
    int newRank = Groups.rankOf(members, group[rank]);
    return new Communicator(engine, planner, newRank, members, remoteMembers, shape);
  }

  Communicator twin() {
    return new Communicator(engine, planner, rank, group, remoteGroup, topology);
  }

  Communicator open(long agreed) {
    context = agreed;
    pointToPoint = new Channel(engine, context + POINT_TO_POINT, rank, peers());
    collective = new Channel(engine, context + COLLECTIVE, rank, peers()).forCollectives();
    localCollective =
        isInter()
            ? new Channel(engine, context + LOCAL_COLLECTIVE, rank, group).forCollectives()
            : collective;
    team = new Team(planner, rank, group, localCollective, collective);
    setName(name);
    return this;
  }

  /** Returns a channel for messages with the program's tags that the program must not see. */
  Channel sideChannel(int purpose) {
    if (team == null) {
      throw notOpen();
    }
    return new Channel(engine, context + purpose, rank, peers());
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
