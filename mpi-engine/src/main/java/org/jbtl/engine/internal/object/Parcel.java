package org.jbtl.engine.internal.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ObjectSequence;
import org.jspecify.annotations.Nullable;

/**
 * An object in the JDK's serial form, with its long primitive arrays left out so that they can
 * travel as they lie; or the failure to make one.
 *
 * <pre>
 * index  error class 4 | arrays 4 | objects in a sequence, or -1, 4
 *        | element 4 and length 4 of each array | the stream, or the error's text
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Parcel(byte[] index, List<Object> arrays) {
  private static final int SEQUENCE = 2 * Integer.BYTES;
  private static final int ROWS = 3 * Integer.BYTES;
  private static final int SINGLE = -1;
  private static final int ROW_BYTES = 2 * Integer.BYTES;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  /**
   * Never throws, so that the ranks that wait for the object learn of a failure. It shares the
   * object's arrays.
   */
  public static Parcel of(@Nullable Object value, boolean detachArrays) {
    List<Object> arrays = new ArrayList<>();
    byte[] stream;
    try {
      stream =
          ParcelOutput.serialise(
              value instanceof ObjectSequence sequence
                  ? sequence.items()
                  : new @Nullable Object[] {value},
              detachArrays ? arrays : null);
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      return ofFailure(ErrorClass.TYPE.error("the object cannot be serialised: " + e));
    }
    ByteBuffer index =
        ByteBuffer.allocate(ROWS + arrays.size() * ROW_BYTES + stream.length)
            .putInt(0)
            .putInt(arrays.size())
            .putInt(value instanceof ObjectSequence sequence ? sequence.items().length : SINGLE);
    arrays.forEach(
        array -> index.putInt(Element.heldBy(array).code()).putInt(Array.getLength(array)));
    return new Parcel(index.put(stream).array(), arrays);
  }

  public static Parcel ofFailure(MpiError failure) {
    byte[] text = String.valueOf(failure.getMessage()).getBytes(UTF_8);
    return new Parcel(
        ByteBuffer.allocate(ROWS + text.length)
            .putInt(failure.errorClass().code())
            .putInt(0)
            .putInt(SINGLE)
            .put(text)
            .array(),
        List.of());
  }

  /** Returns a parcel whose arrays have yet to be filled. */
  public static Parcel roomFor(byte[] index) {
    List<Object> arrays = new ArrayList<>();
    try {
      for (int row = ROWS; arrays.size() < arraysIn(index); row += ROW_BYTES) {
        arrays.add(Element.ofCode(wordAt(index, row)).newArray(wordAt(index, row + Integer.BYTES)));
      }
    } catch (OutOfMemoryError e) {
      throw new MpiError(ErrorClass.NO_MEM, "the heap has no room for the object", e);
    }
    return new Parcel(index, arrays);
  }

  static int wordAt(byte[] bytes, int offset) {
    return (int) WORDS.get(bytes, offset);
  }

  static int arraysIn(byte[] index) {
    return wordAt(index, Integer.BYTES);
  }

  static Object copyOf(Object array) {
    Object copy = Element.heldBy(array).newArray(Array.getLength(array));
    System.arraycopy(array, 0, copy, 0, Array.getLength(array));
    return copy;
  }

  /** Returns a parcel that shares no array with the object. */
  public Parcel copy() {
    return new Parcel(index, arrays.stream().map(Parcel::copyOf).toList());
  }

  /** Throws the failure that it stands for, if any. */
  public Parcel checked(String prefix) {
    int errorClass = wordAt(index, 0);
    if (errorClass != 0) {
      throw ErrorClass.of(errorClass)
          .error(prefix + new String(index, ROWS, index.length - ROWS, UTF_8));
    }
    return this;
  }

  /** Returns the object, which takes over the arrays. */
  public @Nullable Object open() {
    int start = ROWS + checked("at its sender, ").arrays.size() * ROW_BYTES;
    try {
      int count = wordAt(index, SEQUENCE);
      @Nullable Object[] items =
          ParcelInput.deserialise(index, start, count == SINGLE ? 1 : count, arrays);
      return count == SINGLE ? items[0] : items;
    } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError e) {
      throw new MpiError(ErrorClass.TYPE, "the object cannot be deserialised: " + e, e);
    }
  }
}
