package org.jbtl.engine.internal.datatype;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jbtl.engine.ErrorClass;

/** Datatypes for a part of an array of several dimensions. Their extent is the whole array's. */
public final class ArraySlices {
  // As MPI numbers them.
  private static final int ORDER_C = 0;
  private static final int ORDER_FORTRAN = 1;
  private static final int BLOCK = 0;
  private static final int CYCLIC = 1;
  private static final int NONE = 2;
  private static final int DEFAULT_ARGUMENT = -1;

  /**
   * In a dimension of {@code size}: a block of {@code length} from {@code start}, and another every
   * {@code period}.
   */
  private record Cut(int size, long start, long length, long period) {}

  private ArraySlices() {}

  public static TypeMap subarray(
      int[] sizes, int[] subsizes, int[] starts, int order, TypeMap item) {
    checkLengths(sizes, subsizes, starts);
    List<Cut> cuts = new ArrayList<>();
    for (int i = 0; i < sizes.length; i++) {
      if (subsizes[i] < 0 || starts[i] < 0 || starts[i] > (long) sizes[i] - subsizes[i]) {
        throw ErrorClass.ARG.error(
            "in dimension %d, %d items from %d do not lie within %d"
                .formatted(i, subsizes[i], starts[i], sizes[i]));
      }
      cuts.add(new Cut(sizes[i], starts[i], subsizes[i], sizes[i]));
    }
    return build(cuts, order, item);
  }

  /** The grid of processes is in row-major order, whatever the array's. */
  public static TypeMap distributed(
      int size,
      int rank,
      int[] sizes,
      int[] distributions,
      int[] arguments,
      int[] grid,
      int order,
      TypeMap item) {
    checkLengths(sizes, distributions, arguments, grid);
    if (Arrays.stream(grid).anyMatch(side -> side < 1)
        || Arrays.stream(grid).asDoubleStream().reduce(1, (a, b) -> a * b) != size
        || rank < 0
        || rank >= size) {
      throw ErrorClass.ARG.error(
          "rank " + rank + " of " + size + " has no place in a grid of " + Arrays.toString(grid));
    }
    List<Cut> cuts = new ArrayList<>();
    for (int i = 0, inner = size; i < sizes.length; i++) {
      inner /= grid[i];
      boolean usual = arguments[i] == DEFAULT_ARGUMENT;
      long block =
          switch (distributions[i]) {
            case BLOCK -> usual ? Math.ceilDiv(sizes[i], grid[i]) : arguments[i];
            case CYCLIC -> usual ? 1 : arguments[i];
            case NONE -> grid[i] == 1 ? sizes[i] : 0;
            default -> throw ErrorClass.ARG.error("there is no distribution " + distributions[i]);
          };
      if (block < 1 || (distributions[i] == BLOCK && block * grid[i] < sizes[i])) {
        throw ErrorClass.ARG.error(
            "in dimension %d, this distribution cannot give %d items to %d processes"
                .formatted(i, sizes[i], grid[i]));
      }
      cuts.add(new Cut(sizes[i], rank / inner % grid[i] * block, block, block * grid[i]));
    }
    return build(cuts, order, item);
  }

  private static TypeMap build(List<Cut> cuts, int order, TypeMap item) {
    if (order != ORDER_C && order != ORDER_FORTRAN) {
      throw ErrorClass.ARG.error("the order is ORDER_C or ORDER_FORTRAN, not " + order);
    }
    TypeMap slice = item;
    for (Cut cut : order == ORDER_C ? cuts.reversed() : cuts) {
      if (Math.abs(slice.extent()) > Long.MAX_VALUE / cut.size) {
        throw ErrorClass.ARG.error("the array would span more than 2^63 bytes");
      }
      slice = TypeMaps.resized(select(cut, slice), 0, slice.extent() * cut.size);
    }
    return slice;
  }

  /** The last block may be cut short by the array's end. */
  private static TypeMap select(Cut cut, TypeMap row) {
    int start = (int) Math.min(cut.start, cut.size);
    int room = cut.size - start;
    int whole =
        cut.length == 0 || cut.length > room ? 0 : (int) ((room - cut.length) / cut.period + 1);
    int restStart = (int) Math.min(cut.size, start + whole * cut.period);
    TypeMap blocks =
        TypeMaps.vector(
            whole,
            (int) Math.min(cut.length, room),
            (int) Math.min(cut.period, cut.size),
            row.extent(),
            row);
    return TypeMaps.blocks(
        new int[] {1, (int) Math.min(cut.length, cut.size - restStart)},
        new int[] {start, restStart},
        row.extent(),
        new TypeMap[] {blocks, row});
  }

  private static void checkLengths(int[] sizes, int[]... others) {
    if (sizes.length == 0
        || Arrays.stream(sizes).anyMatch(size -> size < 1)
        || Arrays.stream(others).anyMatch(other -> other.length != sizes.length)) {
      throw ErrorClass.ARG.error(
          "the sizes "
              + Arrays.toString(sizes)
              + " must be positive, and each other array needs an entry for each");
    }
  }
}
