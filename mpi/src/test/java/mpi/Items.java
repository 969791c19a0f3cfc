package mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;

/** A buffer for a collective, of items that are pairs of ints, beside what it ought to hold. */
final class Items {
  private static final int UNTOUCHED = 0xDEADBEEF;

  private static final Map<Shape, Datatype> TYPES = new EnumMap<>(Shape.class);

  /** Datatypes with one signature, so that the two ends of a message may differ. */
  enum Shape {
    FLAT(2, 0, 1),
    PAIRED(2, 0, 1),
    GAPPED(4, 0, 2),
    REVERSED(3, 2, 1);

    final int extent;
    final int first;
    final int second;

    Shape(int extent, int first, int second) {
      this.extent = extent;
      this.first = first;
      this.second = second;
    }

    Datatype type() throws MPIException {
      if (this == FLAT) {
        return MPI.INT;
      }
      Datatype type = TYPES.get(this);
      if (type == null) {
        Datatype pair =
            Datatype.createIndexed(new int[] {1, 1}, new int[] {first, second}, MPI.INT);
        type = Datatype.createResized(pair, 0, extent * Integer.BYTES);
        type.commit();
        TYPES.put(this, type);
      }
      return type;
    }

    int count(int items) {
      return this == FLAT ? 2 * items : items;
    }

    int[] counts(int[] items) {
      return Arrays.stream(items).map(this::count).toArray();
    }

    static Shape any(Random random) {
      return values()[random.nextInt(values().length)];
    }
  }

  final Shape shape;
  final Object buffer;
  private final MemorySegment memory;
  private final int[] expected;

  /**
   * Makes room for some items, and a little more, in one of four kinds of memory: the first two are
   * Buffers, and the even ones flat.
   */
  Items(Shape shape, int items, int kind) {
    this.shape = shape;
    expected = new int[items * shape.extent + 3];
    Arrays.fill(expected, UNTOUCHED);
    int bytes = expected.length * Integer.BYTES;
    buffer =
        switch (kind) {
          case 0 -> ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder()).asIntBuffer();
          case 1 -> IntBuffer.allocate(expected.length + 1).position(1).slice();
          case 2 -> new int[expected.length];
          default -> Arena.ofAuto().allocate(bytes, Integer.BYTES);
        };
    memory =
        switch (buffer) {
          case Buffer nio -> MemorySegment.ofBuffer(nio);
          case int[] array -> MemorySegment.ofArray(array);
          default -> (MemorySegment) buffer;
        };
    memory.copyFrom(MemorySegment.ofArray(expected));
  }

  static long pair(int first, int second) {
    return (long) first << Integer.SIZE | Integer.toUnsignedLong(second);
  }

  static int first(long pair) {
    return (int) (pair >> Integer.SIZE);
  }

  /** Stores an item, which ought to stay. */
  void set(int index, long pair) {
    expect(index, pair);
    memory.setAtIndex(JAVA_INT, index * shape.extent + shape.first, first(pair));
    memory.setAtIndex(JAVA_INT, index * shape.extent + shape.second, (int) pair);
  }

  void expect(int index, long pair) {
    expected[index * shape.extent + shape.first] = first(pair);
    expected[index * shape.extent + shape.second] = (int) pair;
  }

  /** Checks every int, so gaps, spare room and data that was only sent must be unchanged. */
  void verify(String what) {
    assertArrayEquals(expected, memory.toArray(JAVA_INT), what + " with " + shape + " items");
  }
}
