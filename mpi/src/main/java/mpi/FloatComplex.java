package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one item of {@link MPI#FLOAT_COMPLEX}. Indices count complex numbers. */
public final class FloatComplex {
  private final FloatBuffer buffer;
  private final int offset;

  private FloatComplex(FloatBuffer buffer, int index) {
    this.buffer = buffer;
    offset = Math.multiplyExact(2, index);
  }

  /** Views the first number in {@code buffer}. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a number in {@code buffer}. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, index);
  }

  /** Views the first number in {@code array}. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** Views a number in {@code array}. */
  public static FloatComplex get(float[] array, int index) {
    return get(FloatBuffer.wrap(array), index);
  }

  /** Views the number at the position of {@code buffer}, which needs native byte order. */
  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a number counted from the position of {@code buffer}, which needs native byte order. */
  public static FloatComplex get(ByteBuffer buffer, int index) {
    return get(buffer.asFloatBuffer(), index);
  }

  /** Returns the real part. */
  public float getReal() {
    return buffer.get(offset);
  }

  /** Returns the imaginary part. */
  public float getImag() {
    return buffer.get(offset + 1);
  }

  /** Sets the real part. */
  public void putReal(float real) {
    buffer.put(offset, real);
  }

  /** Sets the imaginary part. */
  public void putImag(float imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns a buffer that starts at this number, to pass to a call. */
  public FloatBuffer getBuffer() {
    return offset == 0 ? buffer : buffer.slice(offset, buffer.limit() - offset);
  }
}
