package mpi;

import java.nio.ByteBuffer;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpool.Span;

/**
 * The function of an {@link Op}: computes {@code inOut[i] = in[i] op inOut[i]}. Override either
 * method.
 *
 * <p>One reduction may call it many times, on pieces of the data, from whichever thread is inside
 * MPI. The operands are laid out as the datatype says and are valid only during the call, which
 * must not communicate.
 */
public abstract class UserFunction {
  /** Creates the function. */
  public UserFunction() {}

  /** Combines {@code count} items in arrays of the datatype's base type. */
  public void call(Object inVec, Object inOutVec, int count, Datatype datatype)
      throws MPIException {
    throw new UnsupportedOperationException("a UserFunction must override a call method");
  }

  /**
   * Combines {@code count} items in buffers of native byte order. Unless overridden, copies them to
   * arrays for the other method. Not called for {@link MPI#BOOLEAN}.
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
      throws MPIException {
    callWithArrays(in, inOut, count, datatype);
  }

  final void callWithArrays(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
      throws MPIException {
    Object result = toArray(inOut, datatype.base());
    call(toArray(in, datatype.base()), result, count, datatype);
    Span.copy(Span.of(result), 0, Span.of(inOut), 0, inOut.capacity());
  }

  private static Object toArray(ByteBuffer buffer, Element base) {
    int length = Math.ceilDiv(buffer.capacity(), base.size());
    Object array =
        switch (base) {
          case BOOLEAN -> new boolean[length];
          case CHAR -> new char[length];
          case SHORT -> new short[length];
          case INT -> new int[length];
          case LONG -> new long[length];
          case FLOAT -> new float[length];
          case DOUBLE -> new double[length];
          default -> new byte[length];
        };
    Span.copy(Span.of(buffer), 0, Span.of(array), 0, buffer.capacity());
    return array;
  }
}
