package org.jbtl.btl.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Finds the providers of a service wherever jbtl has been loaded from: beside it, as in a plug-in
 * or a nested jar, and through the thread's context loader. A jar that was shaded without merging
 * its service files has lost entries, so jbtl's own providers are also listed in one resource.
 */
public final class Providers {
  private static final String STANDARD = "standard-providers.properties";

  private Providers() {}

  /** Returns one new instance of each provider. */
  public static <T> List<T> of(Class<T> service) {
    ClassLoader own = Providers.class.getClassLoader();
    Map<String, T> found = new LinkedHashMap<>();
    addAll(service, own, found);
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    // A host may have another copy of jbtl, whose providers are not ours.
    if (context != null
        && !context.equals(own)
        && service.equals(load(service.getName(), context))) {
      addAll(service, context, found);
    }
    if (!Providers.class.getModule().isNamed()) {
      addStandard(service, own, found);
    }
    return List.copyOf(found.values());
  }

  private static <T> void addAll(Class<T> service, ClassLoader loader, Map<String, T> found) {
    for (T provider : ServiceLoader.load(service, loader)) {
      found.putIfAbsent(provider.getClass().getName(), provider);
    }
  }

  private static <T> void addStandard(Class<T> service, ClassLoader loader, Map<String, T> found) {
    Properties standard = new Properties();
    try (InputStream in = Providers.class.getResourceAsStream(STANDARD)) {
      standard.load(Objects.requireNonNull(in, STANDARD));
      for (String name : standard.getProperty(service.getName(), "").split(" ", -1)) {
        Class<?> provider = found.containsKey(name) ? null : load(name, loader);
        if (provider != null) {
          found.put(name, service.cast(provider.getConstructor().newInstance()));
        }
      }
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load the providers of " + service.getName(), e);
    }
  }

  private static @Nullable Class<?> load(String name, ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }
}
