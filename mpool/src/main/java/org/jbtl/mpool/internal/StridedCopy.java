package org.jbtl.mpool.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The loops that move blocks between scattered memory and packed native memory. Scattered memory is
 * an array and an offset in bytes, or null and an address. The caller has checked ranges and
 * lifetimes.
 */
public final class StridedCopy {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

  /** A block of more words is worth a call to the JVM's bulk copy. */
  private static final int MOST_WORDS = 4;

  /** Blocks are moved a word at a time in batches, whose cache lines last from pass to pass. */
  private static final int BATCH = 128;

  private StridedCopy() {}

  /**
   * Returns whether these loops can reach memory at offsets and lengths whose OR is {@code bits}.
   */
  public static boolean reaches(Span memory, long bits) {
    Object array = memory.array();
    return array == null
        ? memory.isNative()
        : ((bits | memory.address()) & ((1 << HeapArrays.shiftOf(array)) - 1)) == 0;
  }

  /**
   * Moves {@code count} blocks that lie {@code stride} apart, and {@code packedStride} when packed.
   */
  public static void strided(
      boolean packing,
      @Nullable Object array,
      long at,
      long length,
      long stride,
      long count,
      long packed,
      long packedStride) {
    int width = wordWidth(array, length);
    if (width == 0 || length > MOST_WORDS * (long) width) {
      for (long i = 0; i < count; i++) {
        block(packing, array, at + i * stride, length, packed + i * packedStride);
      }
      return;
    }
    for (long done = 0; done < count; done += BATCH) {
      int batch = (int) Math.min(BATCH, count - done);
      for (int word = 0; word < length; word += width) {
        long from = at + done * stride + word;
        long to = packed + done * packedStride + word;
        if (packing) {
          gather(array, width, from, stride, batch, to, packedStride);
        } else {
          scatter(array, width, from, stride, batch, to, packedStride);
        }
      }
    }
  }

  /**
   * Moves runs {@code first} to before {@code end}: run i lies at {@code offsets[i]}, and at {@code
   * positions[i]} when packed.
   */
  public static void indexed(
      boolean packing,
      @Nullable Object array,
      long origin,
      long[] offsets,
      long[] positions,
      int first,
      int end,
      long packed) {
    for (int i = first; i < end; i++) {
      long at = origin + offsets[i];
      long length = positions[i + 1] - positions[i];
      if (length != wordWidth(array, length)) {
        block(packing, array, at, length, packed + positions[i]);
      } else if (packing) {
        read(array, (int) length, at, packed + positions[i]);
      } else {
        write(array, (int) length, at, packed + positions[i]);
      }
    }
  }

  /** Returns the bytes that one load can move of such a block, or 0. */
  private static int wordWidth(@Nullable Object array, long length) {
    if (array == null || array instanceof byte[]) {
      return (length & 7) == 0 ? Long.BYTES : (length & 3) == 0 ? Integer.BYTES : 1;
    }
    return array instanceof boolean[] ? 0 : 1 << HeapArrays.shiftOf(array);
  }

  private static void block(
      boolean packing, @Nullable Object array, long at, long length, long packed) {
    if (array == null) {
      Raw.copy(packing ? at : packed, packing ? packed : at, length);
      return;
    }
    int shift = HeapArrays.shiftOf(array);
    if (packing) {
      HeapArrays.read(array, (int) (at >>> shift), (int) (length >>> shift), packed);
    } else {
      HeapArrays.write(array, (int) (at >>> shift), (int) (length >>> shift), packed);
    }
  }

  private static void gather(
      @Nullable Object array,
      int width,
      long at,
      long stride,
      int count,
      long packed,
      long packedStride) {
    for (int i = 0; i < count; i++, at += stride, packed += packedStride) {
      read(array, width, at, packed);
    }
  }

  private static void scatter(
      @Nullable Object array,
      int width,
      long at,
      long stride,
      int count,
      long packed,
      long packedStride) {
    for (int i = 0; i < count; i++, at += stride, packed += packedStride) {
      write(array, width, at, packed);
    }
  }

  private static void read(@Nullable Object array, int width, long at, long to) {
    if (array instanceof double[] doubles) {
      Raw.putLong(to, Double.doubleToRawLongBits(doubles[(int) (at >>> 3)]));
    } else if (width == Long.BYTES) {
      Raw.putLong(
          to,
          array == null
              ? Raw.getLong(at)
              : array instanceof long[] longs
                  ? longs[(int) (at >>> 3)]
                  : (long) LONGS.get((byte[]) array, (int) at));
    } else if (array instanceof float[] floats) {
      Raw.putInt(to, Float.floatToRawIntBits(floats[(int) (at >>> 2)]));
    } else if (width == Integer.BYTES) {
      Raw.putInt(
          to,
          array == null
              ? Raw.getInt(at)
              : array instanceof int[] ints
                  ? ints[(int) (at >>> 2)]
                  : (int) INTS.get((byte[]) array, (int) at));
    } else if (array instanceof short[] shorts) {
      Raw.putShort(to, shorts[(int) (at >>> 1)]);
    } else if (array instanceof char[] chars) {
      Raw.putShort(to, (short) chars[(int) (at >>> 1)]);
    } else {
      Raw.putByte(to, array == null ? Raw.getByte(at) : ((byte[]) array)[(int) at]);
    }
  }

  private static void write(@Nullable Object array, int width, long at, long from) {
    if (array instanceof double[] doubles) {
      doubles[(int) (at >>> 3)] = Double.longBitsToDouble(Raw.getLong(from));
    } else if (array == null) {
      if (width == Long.BYTES) {
        Raw.putLong(at, Raw.getLong(from));
      } else if (width == Integer.BYTES) {
        Raw.putInt(at, Raw.getInt(from));
      } else {
        Raw.putByte(at, Raw.getByte(from));
      }
    } else if (array instanceof int[] ints) {
      ints[(int) (at >>> 2)] = Raw.getInt(from);
    } else if (array instanceof float[] floats) {
      floats[(int) (at >>> 2)] = Float.intBitsToFloat(Raw.getInt(from));
    } else if (array instanceof long[] longs) {
      longs[(int) (at >>> 3)] = Raw.getLong(from);
    } else if (array instanceof short[] shorts) {
      shorts[(int) (at >>> 1)] = Raw.getShort(from);
    } else if (array instanceof char[] chars) {
      chars[(int) (at >>> 1)] = (char) Raw.getShort(from);
    } else if (width == Long.BYTES) {
      LONGS.set((byte[]) array, (int) at, Raw.getLong(from));
    } else if (width == Integer.BYTES) {
      INTS.set((byte[]) array, (int) at, Raw.getInt(from));
    } else {
      ((byte[]) array)[(int) at] = Raw.getByte(from);
    }
  }
}
