package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jbtl.mpool.SharedPool;

/**
 * The buffer factories that {@link MPI} offers. They work at any time, from any thread.
 *
 * <p>New buffers are zeroed, direct and in native byte order. They come from memory that other
 * ranks on the host can map, which makes them the fastest kind to send, and the collector frees
 * them.
 *
 * <p>MPI addresses a buffer from index 0, so an offset is passed as a slice. Slicing a buffer
 * leaves its position at the offset and its limit at its capacity.
 */
abstract class Buffers extends Constants {
  Buffers() {}

  /** Returns a new buffer of {@code capacity} bytes. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return allocate(capacity, Byte.BYTES);
  }

  /** Returns a new buffer of {@code capacity} chars. */
  public static CharBuffer newCharBuffer(int capacity) {
    return allocate(capacity, Character.BYTES).asCharBuffer();
  }

  /** Returns a new buffer of {@code capacity} shorts. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return allocate(capacity, Short.BYTES).asShortBuffer();
  }

  /** Returns a new buffer of {@code capacity} ints. */
  public static IntBuffer newIntBuffer(int capacity) {
    return allocate(capacity, Integer.BYTES).asIntBuffer();
  }

  /** Returns a new buffer of {@code capacity} longs. */
  public static LongBuffer newLongBuffer(int capacity) {
    return allocate(capacity, Long.BYTES).asLongBuffer();
  }

  /** Returns a new buffer of {@code capacity} floats. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return allocate(capacity, Float.BYTES).asFloatBuffer();
  }

  /** Returns a new buffer of {@code capacity} doubles. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return allocate(capacity, Double.BYTES).asDoubleBuffer();
  }

  /** Returns the bytes from {@code offset} on, in native byte order. */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return from(buf, offset).slice().order(ByteOrder.nativeOrder());
  }

  /** Returns the elements from {@code offset} on. */
  public static CharBuffer slice(CharBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns the elements from {@code offset} on. */
  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns the elements from {@code offset} on. */
  public static IntBuffer slice(IntBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns the elements from {@code offset} on. */
  public static LongBuffer slice(LongBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns the elements from {@code offset} on. */
  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns the elements from {@code offset} on. */
  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return from(buf, offset).slice();
  }

  /** Returns a view of the array from {@code offset} on, in native byte order. */
  public static ByteBuffer slice(byte[] buf, int offset) {
    return slice(ByteBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static CharBuffer slice(char[] buf, int offset) {
    return slice(CharBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static ShortBuffer slice(short[] buf, int offset) {
    return slice(ShortBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static IntBuffer slice(int[] buf, int offset) {
    return slice(IntBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static LongBuffer slice(long[] buf, int offset) {
    return slice(LongBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static FloatBuffer slice(float[] buf, int offset) {
    return slice(FloatBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static DoubleBuffer slice(double[] buf, int offset) {
    return slice(DoubleBuffer.wrap(buf), offset);
  }

  private static ByteBuffer allocate(int capacity, int elementBytes) {
    long bytes = (long) capacity * elementBytes;
    if (bytes < 0 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "a buffer holds from 0 bytes to under 2 GiB, not "
              + bytes
              + "; for more, use an array or a MemorySegment");
    }
    return SharedPool.newBuffer((int) bytes);
  }

  private static <B extends Buffer> B from(B buffer, int offset) {
    buffer.clear().position(offset);
    return buffer;
  }
}
