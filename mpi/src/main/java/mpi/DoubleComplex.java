package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one item of {@link MPI#DOUBLE_COMPLEX}. Indices count complex numbers. */
public final class DoubleComplex {
  private final DoubleBuffer buffer;
  private final int offset;

  private DoubleComplex(DoubleBuffer buffer, int index) {
    this.buffer = buffer;
    offset = Math.multiplyExact(2, index);
  }

  /** Views the first number in {@code buffer}. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a number in {@code buffer}. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, index);
  }

  /** Views the first number in {@code array}. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** Views a number in {@code array}. */
  public static DoubleComplex get(double[] array, int index) {
    return get(DoubleBuffer.wrap(array), index);
  }

  /** Views the number at the position of {@code buffer}, which needs native byte order. */
  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a number counted from the position of {@code buffer}, which needs native byte order. */
  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return get(buffer.asDoubleBuffer(), index);
  }

  /** Returns the real part. */
  public double getReal() {
    return buffer.get(offset);
  }

  /** Returns the imaginary part. */
  public double getImag() {
    return buffer.get(offset + 1);
  }

  /** Sets the real part. */
  public void putReal(double real) {
    buffer.put(offset, real);
  }

  /** Sets the imaginary part. */
  public void putImag(double imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns a buffer that starts at this number, to pass to a call. */
  public DoubleBuffer getBuffer() {
    return offset == 0 ? buffer : buffer.slice(offset, buffer.limit() - offset);
  }
}
