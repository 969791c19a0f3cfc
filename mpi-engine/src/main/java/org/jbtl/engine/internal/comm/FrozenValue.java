package org.jbtl.engine.internal.comm;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jspecify.annotations.Nullable;

/** An attribute's value at the time it was set. The serialised form never leaves this process. */
public final class FrozenValue {
  private final byte[] serialised;

  // The program's classes need not be visible to the library's class loader.
  private final Map<String, Class<?>> classes;

  private FrozenValue(byte[] serialised, Map<String, Class<?>> classes) {
    this.serialised = serialised;
    this.classes = classes;
  }

  /** Records {@code value}, or throws ERR_ARG if it cannot be serialised. */
  public static FrozenValue of(@Nullable Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Map<String, Class<?>> classes = new HashMap<>();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          @Override
          protected void annotateClass(Class<?> type) {
            classes.put(type.getName(), type);
          }
        }) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new MpiError(ErrorClass.ARG, "an attribute must be serialisable: " + e, e);
    }
    return new FrozenValue(bytes.toByteArray(), classes);
  }

  /** Returns a new copy of the value. */
  public @Nullable Object thaw() {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(serialised)) {
          @Override
          protected Class<?> resolveClass(ObjectStreamClass description)
              throws IOException, ClassNotFoundException {
            Class<?> known = classes.get(description.getName());
            return known != null ? known : super.resolveClass(description);
          }
        }) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new MpiError(ErrorClass.OTHER, "the attribute cannot be copied: " + e, e);
    }
  }
}
