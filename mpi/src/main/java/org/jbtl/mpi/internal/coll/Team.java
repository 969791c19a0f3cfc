package org.jbtl.mpi.internal.coll;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a communicator as its collectives see them.
 *
 * <p>Blocking calls follow each other in the same order everywhere, so each kind has a fixed tag.
 * Nonblocking calls overlap, so they are numbered.
 */
public final class Team {
  public static final int PROC_NULL = Operation.PROC_NULL;
  public static final int ROOT = -4;

  private static final int FIRST_NUMBER = 64;

  /** Beyond this, rank 0 has more to do in a star than the others can save. */
  private static final int LARGEST_STAR = 64;

  final Doubling.Round[] doubling;
  private final Planner planner;
  private final Channel local;
  private final Channel remote;
  private final int rank;
  private final int[] group;
  private int number = FIRST_NUMBER;
  private boolean star;
  private boolean starAgreed;

  /** Creates a team. On an intracommunicator, {@code local} and {@code remote} are one channel. */
  public Team(Planner planner, int rank, int[] group, Channel local, Channel remote) {
    this.planner = planner;
    this.rank = rank;
    this.group = group;
    this.local = local;
    this.remote = remote;
    doubling = Doubling.rounds(rank, group.length);
    star = planner.star == CollectiveParameters.Star.ALWAYS;
    starAgreed = planner.star != CollectiveParameters.Star.AUTO || group.length > LARGEST_STAR;
  }

  /** Returns an empty schedule for the next call, which its user must run, launch or release. */
  public Schedule schedule(Collective kind, boolean blocking) {
    return planner.take().begin(this, kind, blocking, blocking ? kind.tag() : number);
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

  void countLaunch() {
    number = number == Integer.MAX_VALUE ? FIRST_NUMBER : number + 1;
  }

  /** Returns this rank's rounds in an allreduce of one number, or null if it takes a schedule. */
  Doubling.Round @Nullable [] scalarRounds() {
    if (isInter() || planner.longThreshold <= Long.BYTES) {
      return null;
    }
    if (size() <= 2 || (starAgreed && !star)) {
      return doubling;
    }
    return star && rank != 0 && planner.shortLimit >= Long.BYTES ? Doubling.SPOKE : null;
  }

  /** Ranks can judge the load differently, so the first call that may wait takes a vote. */
  boolean prefersStar(Collective caller, boolean mayWait) {
    if (!starAgreed && mayWait) {
      starAgreed = true;
      boolean crowded = planner.engine.btl().job().isOversubscribed();
      star =
          isOnOneHost() && Collectives.allReduce(this, caller, crowded ? 1 : 0, Operator.MAX) == 1;
    }
    return star;
  }

  private boolean isOnOneHost() {
    for (int process : group) {
      if (!planner.engine.peer(process).local()) {
        return false;
      }
    }
    return true;
  }
}
