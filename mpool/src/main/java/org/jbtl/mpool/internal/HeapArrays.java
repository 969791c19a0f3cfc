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
 * method, which keeps every copy a direct call to the JVM's bulk routine. A single word skips even
 * that. The assertions serve as in {@link Raw}: only the types in use are compiled.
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

  private static boolean suitsMemmove(Object array, int count) {
    return count >= Memmove.LEAST_BYTES / Long.BYTES
        && !(array instanceof boolean[])
        && Memmove.suits(bytes(array, count));
  }

  private static long bytes(Object array, int elements) {
    return (long) elements << shiftOf(array);
  }

  private static void readInBulk(Object array, int index, int count, long to) {
    if (suitsMemmove(array, count)) {
      Memmove.read(array, bytes(array, index), bytes(array, count), to);
    } else if (array instanceof byte[] bytes) {
      copy(bytes, index, count, to);
    } else if (array instanceof double[] doubles) {
      copy(doubles, index, count, to);
    } else if (array instanceof int[] ints) {
      copy(ints, index, count, to);
    } else if (array instanceof long[] longs) {
      copy(longs, index, count, to);
    } else if (array instanceof float[] floats) {
      copy(floats, index, count, to);
    } else if (array instanceof char[] chars) {
      copy(chars, index, count, to);
    } else if (array instanceof short[] shorts) {
      copy(shorts, index, count, to);
    } else {
      boolean[] flags = (boolean[]) array;
      for (int i = 0; i < count; i++) {
        Raw.putByte(to + i, flags[index + i] ? (byte) 1 : 0);
      }
    }
  }

  private static void writeInBulk(Object array, int index, int count, long from) {
    if (suitsMemmove(array, count)) {
      Memmove.write(array, bytes(array, index), bytes(array, count), from);
    } else if (array instanceof byte[] bytes) {
      copy(from, bytes, index, count);
    } else if (array instanceof double[] doubles) {
      copy(from, doubles, index, count);
    } else if (array instanceof int[] ints) {
      copy(from, ints, index, count);
    } else if (array instanceof long[] longs) {
      copy(from, longs, index, count);
    } else if (array instanceof float[] floats) {
      copy(from, floats, index, count);
    } else if (array instanceof char[] chars) {
      copy(from, chars, index, count);
    } else if (array instanceof short[] shorts) {
      copy(from, shorts, index, count);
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

  private static void copy(byte[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_BYTE, to, count);
  }

  private static void copy(double[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_DOUBLE_UNALIGNED, to, count);
  }

  private static void copy(int[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_INT_UNALIGNED, to, count);
  }

  private static void copy(long[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_LONG_UNALIGNED, to, count);
  }

  private static void copy(float[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_FLOAT_UNALIGNED, to, count);
  }

  private static void copy(char[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_CHAR_UNALIGNED, to, count);
  }

  private static void copy(short[] from, int index, int count, long to) {
    assert to >= 0 : "no memory lies at " + to;
    MemorySegment.copy(from, index, ALL, JAVA_SHORT_UNALIGNED, to, count);
  }

  private static void copy(long from, byte[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_BYTE, from, to, index, count);
  }

  private static void copy(long from, double[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_DOUBLE_UNALIGNED, from, to, index, count);
  }

  private static void copy(long from, int[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_INT_UNALIGNED, from, to, index, count);
  }

  private static void copy(long from, long[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_LONG_UNALIGNED, from, to, index, count);
  }

  private static void copy(long from, float[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_FLOAT_UNALIGNED, from, to, index, count);
  }

  private static void copy(long from, char[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_CHAR_UNALIGNED, from, to, index, count);
  }

  private static void copy(long from, short[] to, int index, int count) {
    assert from >= 0 : "no memory lies at " + from;
    MemorySegment.copy(ALL, JAVA_SHORT_UNALIGNED, from, to, index, count);
  }
}
