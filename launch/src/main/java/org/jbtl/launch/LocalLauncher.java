package org.jbtl.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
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
  /** Sees each output of each rank before it is forwarded or kept. */
  @FunctionalInterface
  public interface OutputFilter {
    /** Returns the stream to read in place of {@code output}, which closing it must close. */
    InputStream apply(int rank, boolean isError, InputStream output) throws IOException;
  }

  private static final int MAX_RANKS = 1024;

  final int size;
  final List<RankCommand> commands;
  final Map<String, String> environment = new HashMap<>();
  boolean keepGoing;
  boolean inheritInput;
  @Nullable OutputStream out;
  @Nullable OutputStream err;
  @Nullable OutputFilter filter;

  private LocalLauncher(List<RankCommand> commands) {
    this.size = checkSize(commands.size());
    this.commands = List.copyOf(commands);
  }

  /** Runs each rank as its entry says. */
  public static LocalLauncher of(List<RankCommand> commands) {
    return new LocalLauncher(commands);
  }

  /**
   * Returns {@code size}, or throws {@link IllegalArgumentException} if no job can have that many
   * ranks.
   */
  public static int checkSize(int size) {
    if (size < 1 || size > MAX_RANKS) {
      throw new IllegalArgumentException(
          "a job on one host has from 1 to " + MAX_RANKS + " ranks, not " + size);
    }
    return size;
  }

  /** Runs {@code command} as each rank. The variable {@code JBTL_RANK} tells them apart. */
  public static LocalLauncher of(int size, List<String> command) {
    return of(Collections.nCopies(checkSize(size), new RankCommand(command, 0, null, Map.of())));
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

  /** Passes the ranks' output through a filter. */
  public LocalLauncher filter(OutputFilter outputFilter) {
    filter = outputFilter;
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
