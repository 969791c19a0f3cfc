package org.jbtl.engine.internal.object;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.List;

/**
 * Reads what {@link ParcelOutput} wrote. The JVM's deserialisation filter sees each array that is
 * put back, too.
 */
final class ParcelInput extends ObjectInputStream {
  private final List<Object> arrays;

  ParcelInput(InputStream in, List<Object> arrays) throws IOException {
    super(in);
    this.arrays = arrays;
    enableResolveObject(!arrays.isEmpty());
  }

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
