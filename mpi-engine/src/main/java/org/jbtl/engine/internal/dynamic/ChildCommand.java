package org.jbtl.engine.internal.dynamic;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jbtl.btl.Btl;
import org.jbtl.btl.internal.Registry;
import org.jbtl.engine.Engine;
import org.jbtl.launch.Bootstraps;
import org.jbtl.mpool.Span;

/**
 * Turns the command that a program spawns into one that can be started. A {@code java} gets this
 * library, as Open MPI's launcher gives it {@code mpi.jar}.
 */
final class ChildCommand {
  private static final Set<String> CLASS_PATH_OPTIONS = Set.of("-cp", "-classpath", "--class-path");
  private static final Set<String> OTHER_OPTIONS_WITH_VALUE =
      Set.of(
          "-p",
          "--module-path",
          "--add-modules",
          "--add-opens",
          "--add-exports",
          "--add-reads",
          "--source");

  /** A class from each jar that the engine needs beside the API and the transports. */
  private static final List<String> LIBRARY =
      List.of(
          Engine.class.getName(),
          Btl.class.getName(),
          Span.class.getName(),
          Bootstraps.class.getName(),
          "com.sun.jna.Native",
          "org.apache.logging.log4j.LogManager");

  private ChildCommand() {}

  /** Takes a class of the API that this process uses. */
  static List<String> resolve(List<String> command, Path directory, Class<?> api)
      throws IOException {
    String name = command.getFirst();
    List<String> words = new ArrayList<>(command);
    words.set(
        0,
        (name.equals("java")
                ? Path.of(System.getProperty("java.home"), "bin", "java")
                : locate(name, directory))
            .toString());
    if (Path.of(name).endsWith("java")) {
      addLibrary(words, directory, api);
    }
    return words;
  }

  private static Path locate(String name, Path directory) throws IOException {
    String places = name.contains("/") ? "" : System.getenv().getOrDefault("PATH", "") + ":";
    for (String place : places.split(":", -1)) {
      Path file = directory.resolve(place).resolve(name);
      if (Files.isRegularFile(file) && Files.isExecutable(file)) {
        return file;
      }
    }
    throw new IOException(
        "there is no executable file '"
            + name
            + "'"
            + (places.isEmpty() ? "" : " on PATH or in " + directory));
  }

  private static void addLibrary(List<String> words, Path directory, Class<?> api)
      throws IOException {
    StringJoiner inherited = new StringJoiner(":");
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      inherited.add(Path.of(entry).toAbsolutePath().toString());
    }
    String own = System.getenv().getOrDefault("CLASSPATH", ".") + ":" + inherited;
    for (int i = 1; i + 1 < words.size() && words.get(i).startsWith("-"); ) {
      String option = words.get(i);
      if (option.equals("-jar")) {
        own = words.remove(i + 1);
        words.set(i, mainClassOf(directory.resolve(own)));
      } else if (CLASS_PATH_OPTIONS.contains(option)) {
        words.remove(i);
        own = words.remove(i);
      } else {
        i += OTHER_OPTIONS_WITH_VALUE.contains(option) ? 2 : 1;
      }
    }
    words.addAll(
        1,
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:-UsePerfData",
            "-cp",
            libraryPath(api) + ":" + own));
  }

  private static String mainClassOf(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      Manifest manifest = jar.getManifest();
      String name = manifest == null ? null : manifest.getMainAttributes().getValue("Main-Class");
      if (name == null) {
        throw new IOException(file + " has no Main-Class");
      }
      return name.strip();
    }
  }

  private static String libraryPath(Class<?> api) throws IOException {
    try {
      List<Class<?>> classes = new ArrayList<>(List.of(api));
      for (String name : LIBRARY) {
        classes.add(Class.forName(name, false, Engine.class.getClassLoader()));
      }
      Registry.discover().components().forEach(component -> classes.add(component.getClass()));
      Set<String> entries = new LinkedHashSet<>();
      for (Class<?> type : classes) {
        URL place = type.getProtectionDomain().getCodeSource().getLocation();
        if (place != null && place.getProtocol().equals("file")) {
          entries.add(Path.of(place.toURI()).toString());
        }
      }
      return String.join(":", entries);
    } catch (ClassNotFoundException | URISyntaxException e) {
      throw new IOException("cannot find this library's jars: " + e, e);
    }
  }
}
