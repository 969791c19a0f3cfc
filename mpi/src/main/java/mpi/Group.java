package mpi;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.comm.Groups;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of processes. Every call is local, and errors go to the handler of {@link
 * MPI#COMM_WORLD}. Any thread may use a group until one frees it.
 */
public final class Group implements Freeable {
  static final Group EMPTY = new Group(new int[0]);

  private int @Nullable [] processes;

  /** Takes process numbers in rank order, which nobody may change; null makes the null group. */
  Group(int @Nullable [] processes) {
    this.processes = processes;
  }

  /** Returns the process numbers in rank order, which the caller must not change. */
  int[] processes() {
    return processesOf(this);
  }

  /** Returns {@link #processes()} of an argument, or throws ERR_GROUP if it is null or freed. */
  static int[] processesOf(@Nullable Group group) {
    int[] members = group == null ? null : group.processes;
    if (members == null) {
      throw ErrorClass.GROUP.error("the group is null or has been freed");
    }
    return members;
  }

  /** Returns the number of processes. */
  public int getSize() throws MPIException {
    Library.check();
    try {
      return processes().length;
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns this process's rank in the group, or {@link MPI#UNDEFINED}. */
  public int getRank() throws MPIException {
    Library.check();
    try {
      return Groups.rankOf(processes(), Library.engine().btl().rank());
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Makes this the null group. {@link MPI#GROUP_EMPTY} stays as it is. */
  @Override
  public void free() throws MPIException {
    Library.check();
    try {
      processesOf(this);
      if (!equals(EMPTY)) {
        processes = null;
      }
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns whether the group has been freed. */
  public boolean isNull() {
    return processes == null;
  }

  /**
   * Returns the ranks in {@code group2} of the processes that have {@code ranks1} in {@code
   * group1}, with {@link MPI#UNDEFINED} for those that are absent.
   */
  public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
    Library.check();
    try {
      return Groups.translate(processesOf(group1), ranks1, processesOf(group2));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or UNEQUAL. */
  public static int compare(Group group1, Group group2) throws MPIException {
    Library.check();
    try {
      return Groups.compare(processesOf(group1), processesOf(group2));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the processes of {@code group1}, followed by the others of {@code group2}. */
  public static Group union(Group group1, Group group2) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.union(processesOf(group1), processesOf(group2)));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the processes of {@code group1} that are also in {@code group2}. */
  public static Group intersection(Group group1, Group group2) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.intersection(processesOf(group1), processesOf(group2)));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the processes of {@code group1} that are not in {@code group2}. */
  public static Group difference(Group group1, Group group2) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.difference(processesOf(group1), processesOf(group2)));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the processes with the given distinct ranks, in that order. */
  public Group incl(int[] ranks) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.include(processes(), ranks));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the group without the given distinct ranks. */
  public Group excl(int[] ranks) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.exclude(processes(), ranks));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Like {@link #incl}, with the ranks given as triples of first rank, last rank and stride. */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.include(processes(), Groups.expand(processes(), ranges)));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Like {@link #excl}, with the ranks given as triples of first rank, last rank and stride. */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    Library.check();
    try {
      return new Group(Groups.exclude(processes(), Groups.expand(processes(), ranges)));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }
}
