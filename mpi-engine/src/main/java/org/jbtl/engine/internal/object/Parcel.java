package org.jbtl.engine.internal.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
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

  /**
   * Never throws, so that the ranks that wait for the object learn of a failure. It shares the
   * object's arrays.
   */
  public static Parcel of(@Nullable Object value, boolean detachArrays) {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    List<Object> arrays = new ArrayList<>();
    try (ParcelOutput out = new ParcelOutput(stream, detachArrays ? arrays : null)) {
      if (value instanceof ObjectSequence sequence) {
        for (Object item : sequence.items()) {
          out.writeObject(item);
        }
      } else {
        out.writeObject(value);
      }
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      return ofFailure(ErrorClass.TYPE.error("the object cannot be serialised: " + e));
    }
    ByteBuffer index =
        ByteBuffer.allocate(ROWS + arrays.size() * ROW_BYTES + stream.size())
            .putInt(0)
            .putInt(arrays.size())
            .putInt(value instanceof ObjectSequence sequence ? sequence.items().length : SINGLE);
    arrays.forEach(
        array -> index.putInt(Element.heldBy(array).code()).putInt(Array.getLength(array)));
    return new Parcel(index.put(stream.toByteArray()).array(), arrays);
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
    ByteBuffer rows = ByteBuffer.wrap(index).position(ROWS);
    List<Object> arrays = new ArrayList<>();
    try {
      while (arrays.size() < arraysIn(index)) {
        arrays.add(Element.ofCode(rows.getInt()).newArray(rows.getInt()));
      }
    } catch (OutOfMemoryError e) {
      throw new MpiError(ErrorClass.NO_MEM, "the heap has no room for the object", e);
    }
    return new Parcel(index, arrays);
  }

  static int arraysIn(byte[] index) {
    return ByteBuffer.wrap(index).getInt(Integer.BYTES);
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
    int errorClass = ByteBuffer.wrap(index).getInt();
    if (errorClass != 0) {
      throw ErrorClass.of(errorClass)
          .error(prefix + new String(index, ROWS, index.length - ROWS, UTF_8));
    }
    return this;
  }

  /** Returns the object, which takes over the arrays. */
  public @Nullable Object open() {
    int start = ROWS + checked("at its sender, ").arrays.size() * ROW_BYTES;
    try (ParcelInput in =
        new ParcelInput(new ByteArrayInputStream(index, start, index.length - start), arrays)) {
      int count = ByteBuffer.wrap(index).getInt(SEQUENCE);
      if (count == SINGLE) {
        return in.readObject();
      }
      @Nullable Object[] items = new Object[count];
      for (int i = 0; i < count; i++) {
        items[i] = in.readObject();
      }
      return items;
    } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError e) {
      throw new MpiError(ErrorClass.TYPE, "the object cannot be deserialised: " + e, e);
    }
  }
}
