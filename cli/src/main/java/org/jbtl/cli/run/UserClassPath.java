package org.jbtl.cli.run;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** While it is open, services on a user's class path, such as transports, are found as well. */
public final class UserClassPath implements AutoCloseable {
  private final ClassLoader previous = Thread.currentThread().getContextClassLoader();
  private final URLClassLoader loader;

  public UserClassPath(String path) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (File entry : entries(path)) {
      urls.add(entry.toURI().toURL());
    }
    loader = new URLClassLoader(urls.toArray(new URL[0]), previous);
    Thread.currentThread().setContextClassLoader(loader);
  }

  /** Splits a class path as {@code java} does, where {@code DIRECTORY/*} stands for its jars. */
  static List<File> entries(String path) {
    List<File> entries = new ArrayList<>();
    for (String name : path.split(File.pathSeparator, -1)) {
      File entry = new File(name).getAbsoluteFile();
      File[] siblings =
          entry.getName().equals("*") ? new File(entry.getParent()).listFiles() : null;
      if (siblings == null) {
        entries.add(entry);
        continue;
      }
      for (File sibling : siblings) {
        if (sibling.getName().endsWith(".jar") || sibling.getName().endsWith(".JAR")) {
          entries.add(sibling);
        }
      }
    }
    return entries;
  }

  /** Returns a file on this path itself, or null. */
  byte @Nullable [] read(String name) throws IOException {
    URL place = loader.findResource(name);
    if (place == null) {
      return null;
    }
    try (InputStream in = place.openStream()) {
      return in.readAllBytes();
    }
  }

  @Override
  public void close() throws IOException {
    Thread.currentThread().setContextClassLoader(previous);
    loader.close();
  }
}
