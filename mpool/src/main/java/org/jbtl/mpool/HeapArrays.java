package org.jbtl.mpool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.jbtl.mpool.internal.Raw.ALL;

import java.lang.foreign.MemorySegment;
import org.jbtl.mpool.internal.Raw;

/**
 * Copies between primitive arrays and native memory without allocating. Each array type has its own
 * call site, which keeps every copy a direct call to the JVM's bulk routine.
 */
final class HeapArrays {
  private HeapArrays() {}

  /** Returns log2 of the element size, or -1 if {@code object} is no primitive array. */
  static int shiftOf(Object object) {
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

  static void read(Object array, int index, int count, long to) {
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

  static void write(Object array, int index, int count, long from) {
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
  static MemorySegment segmentOf(Object array) {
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
