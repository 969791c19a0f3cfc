package org.jbtl.launch;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts up to 1024 ranks of a job as processes on this host. One thread configures it.
 *
 * {@snippet :
 * try (LocalJob job = LocalLauncher.java(2, List.of("-Xmx1g"), classPath, "Main").start()) {
 *   int status = job.await(Duration.ofMinutes(1));
 *   System.out.print(job.output());
 * }
 * }
 */
public final class LocalLauncher {
  private static final int MAX_RANKS = 1024;

  final int size;
  final List<String> command;
  final Map<String, String> environment = new HashMap<>();
  boolean keepGoing;
  boolean inheritInput;
  @Nullable OutputStream out;
  @Nullable OutputStream err;

  private LocalLauncher(int size, List<String> command) {
    if (size < 1 || size > MAX_RANKS) {
      throw new IllegalArgumentException(
          "a job on one host has from 1 to " + MAX_RANKS + " ranks, not " + size);
    }
    this.size = size;
    this.command = List.copyOf(command);
  }

  /** Runs {@code command} as each rank. The variable {@code JBTL_RANK} tells them apart. */
  public static LocalLauncher of(int size, List<String> command) {
    return new LocalLauncher(size, command);
  }

  /** Runs a main class as each rank, on this JVM's own {@code java}, with native access enabled. */
  public static LocalLauncher java(
      int size, List<String> jvmOptions, String classPath, String mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A killed JVM would leave its file of performance counters behind.
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:-UsePerfData"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", classPath, mainClass));
    command.addAll(List.of(arguments));
    return of(size, command);
  }

  /** Adds a variable to the environment, which is otherwise this process's. */
  public LocalLauncher environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /**
   * Leaves the other ranks running when one fails, for programs that handle failures. The job's
   * status is still that of the first failure, and an abort still ends every rank.
   */
  public LocalLauncher keepGoing() {
    keepGoing = true;
    return this;
  }

  /** Gives this process's standard input to rank 0. Otherwise every rank's input is empty. */
  public LocalLauncher inheritInput() {
    inheritInput = true;
    return this;
  }

  /**
   * Forwards the ranks' standard output and error, by whole lines, in place of keeping them for
   * {@link LocalJob#output()}. The two may be one stream; neither is closed.
   */
  public LocalLauncher forward(OutputStream out, OutputStream err) {
    this.out = out;
    this.err = err;
    return this;
  }

  /**
   * Starts the ranks. The caller closes the result.
   *
   * @throws UncheckedIOException if a rank cannot be started; none is then left running
   */
  public LocalJob start() {
    try {
      return new LocalJob(this).start();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot start the job: " + e.getMessage(), e);
    }
  }
}
