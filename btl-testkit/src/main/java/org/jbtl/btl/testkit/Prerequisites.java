package org.jbtl.btl.testkit;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/**
 * Finds what a test needs from the machine. Where something installable is missing the test is
 * skipped with the reason, or fails if the environment has {@code CI=true}. Thread-safe.
 */
public final class Prerequisites {
  private static final int COMPILE_SECONDS = 120;

  private Prerequisites() {}

  /** Skips the test, or fails it in CI, unless something that can be installed is present. */
  public static void require(boolean present, String reason) {
    if (!present && "true".equalsIgnoreCase(System.getenv("CI"))) {
      Assertions.fail(reason + " (with CI=true, this is not skipped)");
    }
    Assumptions.assumeTrue(present, reason);
  }

  /** Skips the test, in CI too, unless a device or a privilege is present. */
  public static void requireHardware(boolean present, String reason) {
    Assumptions.assumeTrue(present, reason);
  }

  /** Returns a file that must exist, such as a library or a header. */
  public static Path file(Path path) {
    require(Files.exists(path), path + " is not installed");
    return path;
  }

  /** Returns a program from {@code PATH}, {@code /usr/sbin} or {@code /sbin}. */
  public static Path program(String name) {
    String search = System.getenv().getOrDefault("PATH", "") + ":/usr/sbin:/sbin";
    for (String directory : search.split(File.pathSeparator, -1)) {
      Path candidate = Path.of(directory, name);
      if (Files.isRegularFile(candidate) && Files.isExecutable(candidate)) {
        return candidate.toAbsolutePath();
      }
    }
    require(false, name + " is not installed");
    throw new AssertionError("unreachable");
  }

  /**
   * Returns the root of a conda environment, such as {@code ompi5}, under {@code $JBTL_TEST_DEPS}
   * or else {@code ~/.cache/jbtl}.
   */
  public static Path condaEnvironment(String name) {
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    String named = System.getenv().getOrDefault("JBTL_TEST_DEPS", "");
    Path root = Path.of(named.isEmpty() ? home + "/.cache/jbtl" : named, name);
    require(Files.isDirectory(root), "the conda environment " + root + " is not installed");
    return root;
  }

  /**
   * Compiles a C resource into {@code directory} and returns the shared library.
   *
   * @param resource as {@link Class#getResourceAsStream} of {@code owner} takes it
   * @param options for gcc, after the source: {@code -I}, {@code -D}, {@code -l} and so on
   */
  public static Path sharedLibrary(
      Class<?> owner, String resource, Path directory, String... options) {
    List<String> all = new ArrayList<>(List.of("-shared", "-fPIC"));
    all.addAll(List.of(options));
    return compile(owner, resource, directory.resolve("lib" + stem(resource) + ".so"), all);
  }

  /** As {@link #sharedLibrary}, for a program. */
  public static Path executable(
      Class<?> owner, String resource, Path directory, String... options) {
    return compile(owner, resource, directory.resolve(stem(resource)), List.of(options));
  }

  private static String stem(String resource) {
    return resource.substring(resource.lastIndexOf('/') + 1).replaceFirst("\\.c$", "");
  }

  private static Path compile(Class<?> owner, String resource, Path output, List<String> options) {
    Path source = output.resolveSibling(stem(resource) + ".c");
    Path log = output.resolveSibling(stem(resource) + ".log");
    List<String> command = new ArrayList<>(List.of(program("gcc").toString(), "-O1", "-Wall"));
    command.addAll(List.of("-pthread", "-o", output.toString(), source.toString()));
    command.addAll(options);
    try (InputStream text = owner.getResourceAsStream(resource)) {
      if (text == null) {
        throw new IllegalArgumentException(owner.getName() + " has no resource " + resource);
      }
      Files.createDirectories(output.toAbsolutePath().getParent());
      Files.write(source, text.readAllBytes());
      Process gcc =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        if (!gcc.waitFor(COMPILE_SECONDS, TimeUnit.SECONDS) || gcc.exitValue() != 0) {
          Assertions.fail(String.join(" ", command) + " failed:\n" + Files.readString(log));
        }
      } finally {
        gcc.destroyForcibly();
      }
      return output.toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while compiling " + resource, e);
    }
  }
}
