package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArraySliceTest {
  @Test
  void subarraysAndDistributedArraysPickWhatTheirDefinitionsSay() {
    MpiJob.run(
        1,
        () -> {
          for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int[] sizes = random.ints(1 + random.nextInt(3), 1, 9).toArray();
            int order = random.nextInt(2);
            int[] starts = Arrays.stream(sizes).map(random::nextInt).toArray();
            int[] lengths =
                IntStream.range(0, sizes.length)
                    .map(i -> random.nextInt(sizes[i] - starts[i] + 1))
                    .toArray();
            assertPicks(
                Datatype.createSubarray(sizes, lengths, starts, order, MPI.INT),
                sizes,
                order,
                (i, at) -> at >= starts[i] && at < starts[i] + lengths[i]);

            int[] kinds = random.ints(sizes.length, 0, 3).toArray();
            int[] grid =
                Arrays.stream(kinds)
                    .map(kind -> kind == MPI.DISTRIBUTE_NONE ? 1 : 1 + random.nextInt(3))
                    .toArray();
            int[] least =
                IntStream.range(0, sizes.length)
                    .map(
                        i ->
                            kinds[i] == MPI.DISTRIBUTE_CYCLIC ? 1 : Math.ceilDiv(sizes[i], grid[i]))
                    .toArray();
            int[] blocks = Arrays.stream(least).map(block -> block + random.nextInt(3)).toArray();
            int[] arguments =
                IntStream.range(0, sizes.length)
                    .map(i -> blocks[i] == least[i] ? MPI.DISTRIBUTE_DFLT_DARG : blocks[i])
                    .toArray();
            int rank = random.nextInt(product(grid));
            int[] place = coordinates(rank, grid, MPI.ORDER_C);
            assertPicks(
                Datatype.createDarray(
                    product(grid), rank, sizes, kinds, arguments, grid, order, MPI.INT),
                sizes,
                order,
                (i, at) -> at / blocks[i] % grid[i] == place[i]);
          }
          assertThat(picked(Datatype.createIndexedBlock(2, new int[] {5, 0}, MPI.INT), 8))
              .containsExactly(5, 6, 0, 1);
          int[] four = {4};
          assertThat(
                  raises(
                      MPI.ERR_ARG,
                      () -> Datatype.createSubarray(four, four, new int[] {1}, 0, MPI.INT)))
              .contains("4 items from 1 do not lie within 4");
          raises(
              MPI.ERR_ARG,
              () ->
                  Datatype.createDarray(
                      2,
                      0,
                      four,
                      new int[] {MPI.DISTRIBUTE_BLOCK},
                      new int[] {1},
                      new int[] {2},
                      0,
                      MPI.INT));
          raises(
              MPI.ERR_ARG,
              () ->
                  Datatype.createDarray(
                      3, 0, four, new int[1], new int[] {-1}, new int[] {2}, 0, MPI.INT));
        });
  }

  private static void assertPicks(
      Datatype type, int[] sizes, int order, BiPredicate<Integer, Integer> owns)
      throws MPIException {
    int total = product(sizes);
    assertThat(List.of(type.getLb(), type.getExtent())).containsExactly(0, total);
    assertThat(picked(type, total))
        .containsExactly(
            IntStream.range(0, total)
                .filter(
                    index ->
                        IntStream.range(0, sizes.length)
                            .allMatch(i -> owns.test(i, coordinates(index, sizes, order)[i])))
                .toArray());
  }

  private static int[] picked(Datatype type, int total) throws MPIException {
    int[] indices = new int[type.getSize()];
    type.commit();
    MPI.COMM_SELF.sendRecv(
        IntStream.range(0, total).toArray(), 1, type, 0, 0, indices, indices.length, MPI.INT, 0, 0);
    return indices;
  }

  private static int[] coordinates(int index, int[] sizes, int order) {
    int[] place = new int[sizes.length];
    for (int step = 0, rest = index; step < sizes.length; step++) {
      int i = order == MPI.ORDER_C ? sizes.length - 1 - step : step;
      place[i] = rest % sizes[i];
      rest /= sizes[i];
    }
    return place;
  }

  private static int product(int[] numbers) {
    return Arrays.stream(numbers).reduce(1, (a, b) -> a * b);
  }
}
