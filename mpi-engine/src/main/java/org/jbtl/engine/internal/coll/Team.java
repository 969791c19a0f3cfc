package org.jbtl.engine.internal.coll;

import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.PeerTable;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.Channel;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a communicator as its collectives see them.
 *
 * <p>Every rank makes the same calls in the same order, so each counts them, and a call's number is
 * the tag of its messages. A call whose arguments are refused counts too.
 */
public final class Team {
  public static final int PROC_NULL = Operation.PROC_NULL;
  public static final int ROOT = -4;

  /** Beyond this, rank 0 has more to do in a star than the others can save. */
  private static final int LARGEST_STAR = 64;

  final Doubling.Round[] doubling;
  final SchedulePool pool;
  final CallCounter counter;
  private final Channel local;
  private final Channel remote;
  private final int rank;
  private final ProcessGroup group;
  private final boolean star;
  private final @Nullable Hosts hosts;

  /** The call that {@link #beginCall} has opened, whose phases are schedules. */
  private @Nullable CollectiveKind composite;

  private @Nullable MpiError failedPhase;
  private @Nullable MpiError revocation;

  /** Creates a team. On an intracommunicator, {@code local} and {@code remote} are one channel. */
  public Team(int rank, ProcessGroup group, Channel local, Channel remote) {
    this.pool = local.worker().schedules();
    this.rank = rank;
    this.group = group;
    this.local = local;
    this.remote = remote;
    doubling = Doubling.rounds(rank, group.size());
    counter = pool.monitor.open(local.context());
    hosts = local.equals(remote) && group.size() > 2 ? findHosts() : null;
    star =
        pool.star == CollectiveParameters.Star.AUTO
            ? isCrowded()
            : pool.star == CollectiveParameters.Star.ALWAYS;
  }

  /** Returns an empty schedule for the next call, which its user must run, launch or release. */
  public Schedule schedule(CollectiveKind kind, boolean blocking) {
    if (revocation != null) {
      throw revocation;
    }
    if (composite != null) {
      return phase(composite);
    }
    return begin(pool.take(), kind, blocking);
  }

  /** Returns a schedule that sends nothing, and so is no call of the team's. */
  public Schedule localSchedule(CollectiveKind kind) {
    return pool.take().begin(this, kind, true, Schedule.NO_NUMBER, false);
  }

  /**
   * Makes all schedules until {@link #endCall} blocking phases of one call, however many there are.
   * Like that and {@link #free}, it takes the lock itself.
   */
  public void beginCall(CollectiveKind kind) {
    worker().enter();
    try {
      if (composite != null) {
        throw ErrorClass.OTHER.error(
            "another thread is in a "
                + composite
                + ": collective calls on one communicator, window or file must not overlap");
      }
      composite = kind;
    } finally {
      worker().leave();
    }
  }

  public void endCall() {
    worker().enter();
    composite = null;
    failedPhase = null;
    counter.advance();
    worker().leave();
  }

  /** Notes that no more calls will be made. */
  public void free() {
    worker().enter();
    counter.close();
    pool.monitor.close(local.context());
    worker().leave();
  }

  /** Refuses all further calls; the caller holds the lock. */
  public void revoke(MpiError cause) {
    revocation = cause;
    counter.close();
  }

  public Worker worker() {
    return pool.worker;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.size();
  }

  /** Returns how many ranks this one exchanges data with: its own group's, or the remote one's. */
  public int remoteSize() {
    return remote.size();
  }

  public boolean isInter() {
    return !local.equals(remote);
  }

  /** Checks {@code root}, and returns whether this rank is the root. */
  public boolean isRoot(int root) {
    if (root >= 0 && root < remoteSize()) {
      return root == rank && !isInter();
    }
    if (isInter() && (root == ROOT || root == PROC_NULL)) {
      return root == ROOT;
    }
    throw ErrorClass.ROOT.error(
        "root "
            + root
            + " is not in a "
            + (isInter() ? "remote " : "")
            + "group of "
            + remoteSize());
  }

  /** Refuses an in-place call where the two sides of a rank hold different groups' data. */
  public void checkInPlace() {
    if (isInter()) {
      throw ErrorClass.ARG.error("this call cannot work in place on an intercommunicator");
    }
  }

  Channel channel(boolean inLocalGroup) {
    return inLocalGroup ? local : remote;
  }

  @Nullable MpiError loss() {
    MpiError loss = local.loss();
    return loss == null ? remote.loss() : loss;
  }

  /** A later phase could take the messages that this one has left. */
  void notePhaseFailed(MpiError cause) {
    failedPhase = cause;
  }

  /** Returns whether short data should go through rank 0; the same on all ranks. */
  boolean prefersStar() {
    return star;
  }

  /**
   * Returns whether a call of its own may begin. One from a user function stays out of the cache,
   * where the call that is waiting may be running.
   */
  boolean mayUseCache() {
    return composite == null && revocation == null && !pool.worker.isProgressing();
  }

  Schedule begin(Schedule idle, CollectiveKind kind, boolean blocking) {
    int number = counter.next();
    counter.advance();
    return idle.begin(this, kind, blocking, number, false);
  }

  @Nullable Hosts hosts() {
    return hosts;
  }

  private Schedule phase(CollectiveKind of) {
    if (failedPhase != null) {
      throw failedPhase;
    }
    return pool.take().begin(this, of, true, counter.next(), true);
  }

  private boolean isCrowded() {
    if (group.size() <= 2 || group.size() > LARGEST_STAR) {
      return false;
    }
    PeerTable peers = worker().peers();
    for (int member = 0; member < group.size(); member++) {
      if (!peers.isLocal(group.processAt(member))) {
        return false;
      }
    }
    return peers.btl().job().isOversubscribed(peers.describe(group.processAt(0)).rank());
  }

  private @Nullable Hosts findHosts() {
    int[] hosts = new int[group.size()];
    for (int member = 0; member < hosts.length; member++) {
      hosts[member] = worker().peers().hostOf(group.processAt(member));
    }
    return Hosts.of(hosts, rank);
  }
}
