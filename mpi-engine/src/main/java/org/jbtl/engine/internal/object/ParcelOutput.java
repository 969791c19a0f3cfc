package org.jbtl.engine.internal.object;

import java.io.ByteArrayOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jbtl.engine.Element;
import org.jspecify.annotations.Nullable;

/**
 * Writes a placeholder for each long primitive array. That is a {@code long[]}, which passes any
 * filter of classes.
 */
final class ParcelOutput extends ObjectOutputStream {
  /** After more bytes, a stream's tables have grown, and each reset would have to clear them. */
  static final int LONGEST_REUSED = 1024;

  private static final long MARK = 0x6a62_746c_5f6f_6f62L;

  /** Shorter arrays cost less in the stream than as messages. */
  private static final int SHORTEST_DETACHED = 1024;

  /**
   * Whether a class runs code of the program's as it is written, which may change an array that it
   * has written.
   */
  private static final ClassValue<Boolean> WRITES_ITSELF =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.getClassLoader() != null
              && (Externalizable.class.isAssignableFrom(type)
                  || Arrays.stream(type.getDeclaredMethods())
                      .anyMatch(method -> method.getName().equals("writeObject")));
        }
      };

  /** Making a stream takes longer than a short object does. */
  private static final AtomicReference<@Nullable ParcelOutput> IDLE = new AtomicReference<>();

  private final ByteArrayOutputStream sink;
  private List<Object> arrays = List.of();
  private boolean mayChange;

  private ParcelOutput(ByteArrayOutputStream sink) throws IOException {
    super(sink);
    this.sink = sink;
  }

  /**
   * Returns a stream with no header.
   *
   * @param arrays gets the long arrays; if null, they stay in the stream
   */
  static byte[] serialise(@Nullable Object[] objects, @Nullable List<Object> arrays)
      throws IOException {
    ParcelOutput idle = IDLE.getAndSet(null);
    ParcelOutput out = idle == null ? new ParcelOutput(new ByteArrayOutputStream()) : idle;
    out.arrays = arrays == null ? List.of() : arrays;
    out.mayChange = false;
    out.enableReplaceObject(arrays != null);
    for (Object object : objects) {
      out.writeObject(object);
    }
    out.flush();
    byte[] stream = out.sink.toByteArray();
    if (stream.length <= LONGEST_REUSED) {
      out.reset();
      out.sink.reset();
      out.arrays = List.of();
      IDLE.setRelease(out);
    }
    return stream;
  }

  /** Returns the number of the array that an object stands for, or -1. */
  static int placeOf(Object object) {
    return object instanceof long[] words && words.length == 2 && words[0] == MARK
        ? (int) words[1] & Integer.MAX_VALUE
        : -1;
  }

  @Override
  protected void writeStreamHeader() {}

  @Override
  protected void annotateClass(Class<?> type) {
    mayChange |= WRITES_ITSELF.get(type);
  }

  @Override
  protected Object replaceObject(Object object) {
    Class<?> element = object.getClass().componentType();
    if (element == null
        || !element.isPrimitive()
        || ((long) Array.getLength(object) * Element.heldBy(object).size() < SHORTEST_DETACHED
            && placeOf(object) < 0)) {
      return object;
    }
    arrays.add(mayChange ? Parcel.copyOf(object) : object);
    return new long[] {MARK, arrays.size() - 1};
  }
}
