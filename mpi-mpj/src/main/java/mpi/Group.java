package mpi;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. Every call is local, and any thread may make it. */
public class Group implements Freeable {
  private final @Nullable ProcessGroup processes;

  Group(@Nullable ProcessGroup processes) {
    this.processes = processes;
  }

  /**
   * Returns the ranks in {@code group2} of the processes that have {@code ranks1} in {@code
   * group1}, or {@link MPI#UNDEFINED}.
   */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
    return Arrays.stream(MPI.locally(() -> group1.live().translate(ranks1, group2.live())))
        .map(Numbers::indexFromEngine)
        .toArray();
  }

  /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int Compare(Group group1, Group group2) {
    return Numbers.comparisonFromEngine(group1.live().compareWith(group2.live()));
  }

  /** Returns the processes of {@code group1}, followed by the others of {@code group2}. */
  public static Group Union(Group group1, Group group2) {
    return group1.derive(own -> own.union(group2.live()));
  }

  /** Returns the processes of {@code group1} that are also in {@code group2}. */
  public static Group Intersection(Group group1, Group group2) {
    return group1.derive(own -> own.intersection(group2.live()));
  }

  /** Returns the processes of {@code group1} that are not in {@code group2}. */
  public static Group Difference(Group group1, Group group2) {
    return group1.derive(own -> own.difference(group2.live()));
  }

  /** Returns the number of processes. */
  public int Size() {
    return live().size();
  }

  /** Returns this process's rank, or {@link MPI#UNDEFINED}. */
  public int Rank() {
    return Numbers.indexFromEngine(live().rankOf(MPI.engine().process()));
  }

  /** Returns the processes with the given distinct ranks, in that order. */
  public Group Incl(int[] ranks) {
    return derive(own -> own.include(ranks));
  }

  /** Returns the group without the given distinct ranks. */
  public Group Excl(int[] ranks) {
    return derive(own -> own.exclude(ranks));
  }

  /** As {@link #Incl}, with triples of first rank, last rank and stride. */
  public Group Range_incl(int[][] ranges) {
    return derive(own -> own.include(own.expand(ranges)));
  }

  /** As {@link #Excl}, with triples of first rank, last rank and stride. */
  public Group Range_excl(int[][] ranges) {
    return derive(own -> own.exclude(own.expand(ranges)));
  }

  /** Does nothing: the collector frees a group. */
  @Override
  public void free() {}

  /** Does nothing, as in MPJ Express, whose programs may call it. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  ProcessGroup live() {
    return MPI.locally(() -> ProcessGroup.present(processes));
  }

  private Group derive(UnaryOperator<ProcessGroup> how) {
    return new Group(MPI.locally(() -> how.apply(live())));
  }
}
