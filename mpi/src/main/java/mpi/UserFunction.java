package mpi;

import java.nio.ByteBuffer;
import org.jbtl.engine.Buffers;
import org.jbtl.engine.Element;

/**
 * The function of an {@link Op}: computes {@code inOut[i] = in[i] op inOut[i]}. Override either
 * method.
 *
 * <p>One reduction may call it many times, on pieces of the data, from whichever thread is inside
 * MPI, or from the library's own if the call is nonblocking. The operands are laid out as the
 * datatype says and are valid only during the call, which must not communicate.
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
    Element base = datatype.handle.base();
    Object result = Buffers.toArray(inOut, base);
    call(Buffers.toArray(in, base), result, count, datatype);
    Buffers.copyBack(result, inOut);
  }
}
