package org.jbtl.mpi.internal.coll;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.p2p.Channel;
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
  private final Planner planner;
  private final Channel local;
  private final Channel remote;
  private final int rank;
  private final int[] group;
  private final CallCounter counter;
  private final boolean star;

  /** The call that {@link #beginCall} has opened, whose phases are schedules. */
  private @Nullable Collective composite;

  private @Nullable MpiError failedPhase;

  /** Creates a team. On an intracommunicator, {@code local} and {@code remote} are one channel. */
  public Team(Planner planner, int rank, int[] group, Channel local, Channel remote) {
    this.planner = planner;
    this.rank = rank;
    this.group = group;
    this.local = local;
    this.remote = remote;
    doubling = Doubling.rounds(rank, group.length);
    counter = planner.monitor.open(local.context());
    star =
        planner.star == CollectiveParameters.Star.AUTO
            ? isCrowded()
            : planner.star == CollectiveParameters.Star.ALWAYS;
  }

  /** Returns an empty schedule for the next call, which its user must run, launch or release. */
  public Schedule schedule(Collective kind, boolean blocking) {
    if (composite != null) {
      return phase(composite);
    }
    Schedule schedule = planner.take().begin(this, kind, blocking, counter.next(), false);
    counter.advance();
    return schedule;
  }

  /** Returns a schedule that sends nothing, and so is no call of the team's. */
  public Schedule localSchedule(Collective kind) {
    return planner.take().begin(this, kind, true, Schedule.NO_NUMBER, false);
  }

  /**
   * Makes all schedules until {@link #endCall} blocking phases of one call, however many there are.
   */
  public void beginCall(Collective kind) {
    if (composite != null) {
      throw ErrorClass.OTHER.error(
          "another thread is in a "
              + composite
              + ": collective calls on one communicator, window or file must not overlap");
    }
    composite = kind;
  }

  public void endCall() {
    composite = null;
    failedPhase = null;
    counter.advance();
  }

  /** Notes that no more calls will be made. */
  public void free() {
    counter.close();
    planner.monitor.close(local.context());
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.length;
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

  /** Returns the counter, for a call that needs no schedule. */
  CallCounter counter() {
    return counter;
  }

  /** A later phase could take the messages that this one has left. */
  void notePhaseFailed(MpiError cause) {
    failedPhase = cause;
  }

  /** Returns this rank's rounds in an allreduce of one number, or null if it takes a schedule. */
  Doubling.Round @Nullable [] scalarRounds() {
    if (isInter() || planner.longThreshold <= Long.BYTES) {
      return null;
    }
    if (size() <= 2 || !star) {
      return doubling;
    }
    return rank != 0 && planner.shortLimit >= Long.BYTES ? Doubling.SPOKE : null;
  }

  /** Returns whether short data should go through rank 0; the same on all ranks. */
  boolean prefersStar() {
    return star;
  }

  private Schedule phase(Collective of) {
    if (failedPhase != null) {
      throw failedPhase;
    }
    return planner.take().begin(this, of, true, counter.next(), true);
  }

  private boolean isCrowded() {
    if (group.length <= 2 || group.length > LARGEST_STAR) {
      return false;
    }
    for (int process : group) {
      if (!planner.engine.peer(process).local()) {
        return false;
      }
    }
    return planner.engine.btl().job().isOversubscribed(group[0]);
  }
}
