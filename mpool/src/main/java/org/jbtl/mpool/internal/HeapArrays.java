package org.jbtl.mpool.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.jbtl.mpool.internal.Raw.ALL;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies between primitive arrays and native memory without allocating. Each array type has its own
 * call site, which keeps every copy a direct call to the JVM's bulk routine. A single word skips
 * even that.
 */
public final class HeapArrays {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private HeapArrays() {}

  /** Returns log2 of the element size, or -1 if {@code object} is no primitive array. */
  public static int shiftOf(Object object) {
    if (object instanceof byte[] || object instanceof boolean[]) {
      return 0;
    }
    if (object instanceof double[] || object instanceof long[]) {
      return 3;
    }
    if (object instanceof int[] || object instanceof float[]) {
      return 2;
    }
    return object instanceof char[] || object instanceof short[] ? 1 : -1;
  }

  public static void read(Object array, int index, int count, long to) {
    if (count == Long.BYTES && array instanceof byte[] bytes) {
      Raw.putLong(to, (long) WORDS.get(bytes, index));
    } else if (count == 1 && array instanceof double[] doubles) {
      Raw.putLong(to, Double.doubleToRawLongBits(doubles[index]));
    } else if (count == 1 && array instanceof int[] ints) {
      Raw.putInt(to, ints[index]);
    } else {
      readInBulk(array, index, count, to);
    }
  }

  public static void write(Object array, int index, int count, long from) {
    if (count == Long.BYTES && array instanceof byte[] bytes) {
      WORDS.set(bytes, index, Raw.getLong(from));
    } else if (count == 1 && array instanceof double[] doubles) {
      doubles[index] = Double.longBitsToDouble(Raw.getLong(from));
    } else if (count == 1 && array instanceof int[] ints) {
      ints[index] = Raw.getInt(from);
    } else {
      writeInBulk(array, index, count, from);
    }
  }

  private static void readInBulk(Object array, int index, int count, long to) {
    if (array instanceof byte[] bytes) {
      MemorySegment.copy(bytes, index, ALL, JAVA_BYTE, to, count);
    } else if (array instanceof double[] doubles) {
      MemorySegment.copy(doubles, index, ALL, JAVA_DOUBLE_UNALIGNED, to, count);
    } else if (array instanceof int[] ints) {
      MemorySegment.copy(ints, index, ALL, JAVA_INT_UNALIGNED, to, count);
    } else if (array instanceof long[] longs) {
      MemorySegment.copy(longs, index, ALL, JAVA_LONG_UNALIGNED, to, count);
    } else if (array instanceof float[] floats) {
      MemorySegment.copy(floats, index, ALL, JAVA_FLOAT_UNALIGNED, to, count);
    } else if (array instanceof char[] chars) {
      MemorySegment.copy(chars, index, ALL, JAVA_CHAR_UNALIGNED, to, count);
    } else if (array instanceof short[] shorts) {
      MemorySegment.copy(shorts, index, ALL, JAVA_SHORT_UNALIGNED, to, count);
    } else {
      boolean[] flags = (boolean[]) array;
      for (int i = 0; i < count; i++) {
        Raw.putByte(to + i, flags[index + i] ? (byte) 1 : 0);
      }
    }
  }

  private static void writeInBulk(Object array, int index, int count, long from) {
    if (array instanceof byte[] bytes) {
      MemorySegment.copy(ALL, JAVA_BYTE, from, bytes, index, count);
    } else if (array instanceof double[] doubles) {
      MemorySegment.copy(ALL, JAVA_DOUBLE_UNALIGNED, from, doubles, index, count);
    } else if (array instanceof int[] ints) {
      MemorySegment.copy(ALL, JAVA_INT_UNALIGNED, from, ints, index, count);
    } else if (array instanceof long[] longs) {
      MemorySegment.copy(ALL, JAVA_LONG_UNALIGNED, from, longs, index, count);
    } else if (array instanceof float[] floats) {
      MemorySegment.copy(ALL, JAVA_FLOAT_UNALIGNED, from, floats, index, count);
    } else if (array instanceof char[] chars) {
      MemorySegment.copy(ALL, JAVA_CHAR_UNALIGNED, from, chars, index, count);
    } else if (array instanceof short[] shorts) {
      MemorySegment.copy(ALL, JAVA_SHORT_UNALIGNED, from, shorts, index, count);
    } else {
      boolean[] flags = (boolean[]) array;
      for (int i = 0; i < count; i++) {
        flags[index + i] = Raw.getByte(from + i) != 0;
      }
    }
  }

  /** Returns a segment over the array, for accesses that split elements. */
  public static MemorySegment segmentOf(Object array) {
    return switch (array) {
      case byte[] bytes -> MemorySegment.ofArray(bytes);
      case double[] doubles -> MemorySegment.ofArray(doubles);
      case int[] ints -> MemorySegment.ofArray(ints);
      case long[] longs -> MemorySegment.ofArray(longs);
      case float[] floats -> MemorySegment.ofArray(floats);
      case char[] chars -> MemorySegment.ofArray(chars);
      case short[] shorts -> MemorySegment.ofArray(shorts);
      default -> throw new UnsupportedOperationException("a boolean[] has no MemorySegment view");
    };
  }
}
