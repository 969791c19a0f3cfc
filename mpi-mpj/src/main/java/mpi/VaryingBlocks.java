package mpi;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jbtl.engine.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of a call with counts and displacements, as the engine takes them. MPJ Express counts
 * displacements in elements, where the engine and mpiJava count extents, so blocks of a derived
 * type go by way of a packed copy.
 */
final class VaryingBlocks {
  private static final boolean COUNTS_EXTENTS =
      "mpijava".equals(System.getProperty("jbtl.dialect"));

  final @Nullable Object memory;
  final long offset;
  final int @Nullable [] counts;
  final int @Nullable [] displacements;
  final DataType type;
  private final Runnable unpacking;

  /** Takes no blocks on a rank where the arguments mean nothing. */
  VaryingBlocks(
      @Nullable Object buffer,
      int start,
      int[] lengths,
      int[] places,
      @Nullable Datatype datatype,
      int blocks) {
    Datatype own = blocks == 0 || datatype == null ? MPI.BYTE : datatype;
    Object data = blocks == 0 ? null : own.memory(buffer, 0, 0);
    if (blocks == 0 || COUNTS_EXTENTS || own.Extent() == 1) {
      memory = data;
      offset = own.bytes(start);
      counts = lengths;
      displacements = places;
      type = own.handle;
      unpacking = () -> {};
      return;
    }
    int[] bytes =
        IntStream.range(0, blocks)
            .map(i -> Math.multiplyExact(lengths[i], own.getByteSize()))
            .toArray();
    int[] starts = new int[blocks + 1];
    Arrays.setAll(starts, i -> i == 0 ? 0 : Math.addExact(starts[i - 1], bytes[i - 1]));
    byte[] packed = new byte[starts[blocks]];
    IntStream.range(0, blocks)
        .forEach(
            i ->
                MPI.locally(
                    () ->
                        own.handle.pack(
                            data, own.bytes(start + places[i]), lengths[i], packed, starts[i])));
    memory = packed;
    offset = 0;
    counts = bytes;
    displacements = starts;
    type = MPI.BYTE.handle;
    unpacking =
        () ->
            IntStream.range(0, blocks)
                .forEach(
                    i ->
                        own.handle.unpack(
                            packed, starts[i], data, own.bytes(start + places[i]), lengths[i]));
  }

  /** Returns a displacement in elements. */
  static int inElements(int displacement, Datatype type) {
    return COUNTS_EXTENTS ? displacement * type.Extent() : displacement;
  }

  /** Follows a call that has received into the blocks. */
  void deliver() {
    unpacking.run();
  }
}
