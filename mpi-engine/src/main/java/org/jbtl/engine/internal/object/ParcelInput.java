package org.jbtl.engine.internal.object;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter.Config;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link ParcelOutput} wrote. The JVM's deserialisation filter sees each array that is
 * put back, too.
 */
final class ParcelInput extends ObjectInputStream {
  /** Reading this is the one way to make a stream let go of its objects. */
  private static final byte[] RESET = {TC_RESET, TC_NULL};

  private static final AtomicReference<@Nullable ParcelInput> IDLE = new AtomicReference<>();

  private static final class Source extends ByteArrayInputStream {
    Source() {
      super(RESET);
    }

    void pointAt(byte[] bytes, int start) {
      buf = bytes;
      pos = start;
      count = bytes.length;
    }
  }

  private final Source source;
  private List<Object> arrays = List.of();

  private ParcelInput(Source source) throws IOException {
    super(source);
    this.source = source;
  }

  /** Reads the stream that fills {@code bytes} from {@code start}. */
  static @Nullable Object[] deserialise(byte[] bytes, int start, int count, List<Object> arrays)
      throws IOException, ClassNotFoundException {
    // A filter's limits count from the start of a stream, so it needs a new one each time.
    boolean unfiltered =
        Config.getSerialFilterFactory().apply(null, Config.getSerialFilter()) == null;
    ParcelInput idle = unfiltered ? IDLE.getAndSet(null) : null;
    ParcelInput in = idle == null ? new ParcelInput(new Source()) : idle;
    in.source.pointAt(bytes, start);
    in.arrays = arrays;
    in.enableResolveObject(!arrays.isEmpty());
    @Nullable Object[] objects = new Object[count];
    for (int i = 0; i < count; i++) {
      objects[i] = in.readObject();
    }
    if (in.getObjectInputFilter() == null && bytes.length - start <= ParcelOutput.LONGEST_REUSED) {
      in.source.pointAt(RESET, 0);
      var _ = in.readObject();
      in.arrays = List.of();
      IDLE.setRelease(in);
    }
    return objects;
  }

  @Override
  protected void readStreamHeader() {}

  @Override
  protected Object resolveObject(Object object) {
    int place = ParcelOutput.placeOf(object);
    return place < 0 ? object : arrays.get(place);
  }

  /** The program's classes need not be visible to the library's loader. */
  @Override
  protected Class<?> resolveClass(ObjectStreamClass description)
      throws IOException, ClassNotFoundException {
    try {
      return Class.forName(
          description.getName(), false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException e) {
      return super.resolveClass(description);
    }
  }
}
