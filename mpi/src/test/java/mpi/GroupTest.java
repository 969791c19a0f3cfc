package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupTest {
  @Test
  void groupsFollowTheStandard() {
    MpiJob.run(
        5,
        () -> {
          Group world = COMM_WORLD.getGroup();
          selectionsKeepTheirOrder(world);
          setOperationsFollowTheFirstGroup(world);
          badRanksAreRefused(world);
          freeingLeavesOtherHandlesAlone(world);
        });
  }

  private static void selectionsKeepTheirOrder(Group world) throws MPIException {
    Group some = world.incl(new int[] {3, 0, 4});
    assertThat(members(some)).containsExactly(3, 0, 4);
    assertThat(some.getRank())
        .isEqualTo(new int[] {1, MPI.UNDEFINED, MPI.UNDEFINED, 0, 2}[world.getRank()]);
    assertThat(members(some.excl(new int[] {1}))).containsExactly(3, 4);
    assertThat(members(world.rangeIncl(new int[][] {{4, 1, -2}, {1, 1, -7}, {0, 5, 3}})))
        .containsExactly(4, 2, 1, 0, 3);
    assertThat(members(world.rangeExcl(new int[][] {{0, 4, 2}}))).containsExactly(1, 3);
    assertThat(Group.translateRanks(world, new int[] {4, 1, MPI.PROC_NULL, 3}, some))
        .containsExactly(2, MPI.UNDEFINED, MPI.PROC_NULL, 0);
  }

  private static void setOperationsFollowTheFirstGroup(Group world) throws MPIException {
    Group a = world.incl(new int[] {3, 0, 4});
    Group b = world.incl(new int[] {4, 2, 3, 1});
    assertThat(members(Group.union(a, b))).containsExactly(3, 0, 4, 2, 1);
    assertThat(members(Group.intersection(b, a))).containsExactly(4, 3);
    assertThat(members(Group.difference(b, a))).containsExactly(2, 1);
    assertThat(Group.compare(world, world.excl(new int[0]))).isEqualTo(MPI.IDENT);
    assertThat(Group.compare(world, Group.union(a, b))).isEqualTo(MPI.SIMILAR);
    assertThat(Group.compare(a, b.excl(new int[] {0}))).isEqualTo(MPI.UNEQUAL);
    assertThat(Group.compare(Group.difference(a, world), MPI.GROUP_EMPTY)).isEqualTo(MPI.IDENT);
    assertThat(MPI.GROUP_EMPTY.getRank()).isEqualTo(MPI.UNDEFINED);
  }

  private static void badRanksAreRefused(Group world) {
    raises(MPI.ERR_RANK, () -> world.incl(new int[] {5}));
    raises(MPI.ERR_RANK, () -> world.incl(new int[] {1, 1}));
    raises(MPI.ERR_RANK, () -> world.excl(new int[] {-1}));
    raises(MPI.ERR_RANK, () -> world.rangeIncl(new int[][] {{0, 3, 0}}));
    raises(MPI.ERR_RANK, () -> world.rangeIncl(new int[][] {{3, 0, 1}}));
    raises(MPI.ERR_RANK, () -> world.rangeIncl(new int[][] {{0, Integer.MAX_VALUE, 1}}));
    raises(MPI.ERR_RANK, () -> world.rangeExcl(new int[][] {{0, 4, 1}, {2, 2, 1}}));
    raises(MPI.ERR_RANK, () -> Group.translateRanks(world, new int[] {9}, world));
    raises(MPI.ERR_ARG, () -> world.rangeIncl(new int[][] {{0, 1}}));
    raises(MPI.ERR_GROUP, () -> Group.union(world, null));
  }

  private static void freeingLeavesOtherHandlesAlone(Group world) throws MPIException {
    assertThat(world.isNull()).isFalse();
    world.free();
    assertThat(world.isNull()).isTrue();
    raises(MPI.ERR_GROUP, world::getSize);
    raises(MPI.ERR_GROUP, world::free);
    MPI.GROUP_EMPTY.free();
    assertThat(MPI.GROUP_EMPTY.getSize()).isZero();
    assertThat(COMM_WORLD.getGroup().getSize()).isEqualTo(5);
  }

  /** Returns a group's ranks in the world. */
  static int[] members(Group group) throws MPIException {
    return Group.translateRanks(
        group, IntStream.range(0, group.getSize()).toArray(), COMM_WORLD.getGroup());
  }
}
