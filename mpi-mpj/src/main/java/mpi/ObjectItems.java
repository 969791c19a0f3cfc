package mpi;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.jbtl.engine.Buffers;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a type of objects, in a program's array. They travel as one array of just those
 * objects.
 */
record ObjectItems(@Nullable Object buffer, int offset, int count, Datatype type) {
  int length() {
    return Math.multiplyExact(count, type.Size());
  }

  @Nullable Object[] read() {
    int[] indices = indices();
    @Nullable Object[] values = new Object[indices.length];
    for (int i = 0; i < indices.length; i++) {
      values[i] = array()[indices[i]];
    }
    return values;
  }

  /** Stores what has arrived, which may be less than there is room for. */
  void write(@Nullable Object arrived) {
    @Nullable Object[] values = arrived == null ? new Object[0] : (Object[]) arrived;
    int[] indices = indices();
    if (values.length > indices.length) {
      throw new MPIException(
          ErrorClass.TRUNCATE.error(
              "a message of "
                  + values.length
                  + " objects does not fit the "
                  + indices.length
                  + " of its receive"));
    }
    try {
      for (int i = 0; i < values.length; i++) {
        array()[indices[i]] = values[i];
      }
    } catch (ArrayStoreException e) {
      throw new MPIException(
          ErrorClass.TYPE.error(
              "a " + array().getClass().getTypeName() + " cannot hold a " + e.getMessage()));
    }
  }

  private @Nullable Object[] array() {
    if (buffer instanceof Object[] objects) {
      return objects;
    }
    throw new MPIException(
        ErrorClass.TYPE.error(
            "MPI.OBJECT needs an array of objects, not "
                + (buffer == null ? "null" : "a " + buffer.getClass().getTypeName())));
  }

  private int[] indices() {
    int size = count == 0 ? 0 : array().length;
    if (type.equals(MPI.OBJECT) && offset >= 0 && count >= 0 && count <= size - offset) {
      int[] indices = new int[count];
      for (int i = 0; i < count; i++) {
        indices[i] = offset + i;
      }
      return indices;
    }
    // The engine knows the layout, and checks the bounds.
    byte[] picked = new byte[Math.max(0, length()) * Integer.BYTES];
    var _ =
        MPI.locally(
            () ->
                type.handle.pack(
                    IntStream.range(0, size).toArray(), type.bytes(offset), count, picked, 0));
    return (int[]) Buffers.toArray(ByteBuffer.wrap(picked), Element.INT);
  }
}
