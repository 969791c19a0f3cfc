package mpi;

import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of processes. Every call is local, and errors go to the handler of {@link
 * MPI#COMM_WORLD}. Any thread may use a group until one frees it.
 */
public final class Group implements Freeable {
  static final Group EMPTY = new Group(ProcessGroup.EMPTY);

  private @Nullable ProcessGroup processes;

  Group(ProcessGroup processes) {
    this.processes = processes;
  }

  /** Returns the number of processes. */
  public int getSize() throws MPIException {
    return live(this).size();
  }

  /** Returns this process's rank in the group, or {@link MPI#UNDEFINED}. */
  public int getRank() throws MPIException {
    return live(this).rankOf(Library.engine().process());
  }

  /** Makes this the null group. {@link MPI#GROUP_EMPTY} stays as it is. */
  @Override
  public void free() throws MPIException {
    live(this);
    if (!equals(EMPTY)) {
      processes = null;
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
    ProcessGroup from = live(group1);
    ProcessGroup to = live(group2);
    return Library.local().ask(() -> from.translate(ranks1, to));
  }

  /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or UNEQUAL. */
  public static int compare(Group group1, Group group2) throws MPIException {
    return live(group1).compareWith(live(group2));
  }

  /** Returns the processes of {@code group1}, followed by the others of {@code group2}. */
  public static Group union(Group group1, Group group2) throws MPIException {
    return new Group(live(group1).union(live(group2)));
  }

  /** Returns the processes of {@code group1} that are also in {@code group2}. */
  public static Group intersection(Group group1, Group group2) throws MPIException {
    return new Group(live(group1).intersection(live(group2)));
  }

  /** Returns the processes of {@code group1} that are not in {@code group2}. */
  public static Group difference(Group group1, Group group2) throws MPIException {
    return new Group(live(group1).difference(live(group2)));
  }

  /** Returns the processes with the given distinct ranks, in that order. */
  public Group incl(int[] ranks) throws MPIException {
    ProcessGroup all = live(this);
    return new Group(Library.local().ask(() -> all.include(ranks)));
  }

  /** Returns the group without the given distinct ranks. */
  public Group excl(int[] ranks) throws MPIException {
    ProcessGroup all = live(this);
    return new Group(Library.local().ask(() -> all.exclude(ranks)));
  }

  /** Like {@link #incl}, with the ranks given as triples of first rank, last rank and stride. */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    ProcessGroup all = live(this);
    return new Group(Library.local().ask(() -> all.include(all.expand(ranges))));
  }

  /** Like {@link #excl}, with the ranks given as triples of first rank, last rank and stride. */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    ProcessGroup all = live(this);
    return new Group(Library.local().ask(() -> all.exclude(all.expand(ranges))));
  }

  static @Nullable ProcessGroup processesOf(@Nullable Group group) {
    return group == null ? null : group.processes;
  }

  private static ProcessGroup live(@Nullable Group group) throws MPIException {
    return Library.local().ask(() -> ProcessGroup.present(processesOf(group)));
  }
}
