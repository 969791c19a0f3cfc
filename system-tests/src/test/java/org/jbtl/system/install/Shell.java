package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jbtl.btl.internal.ProcessWatch;

/** Runs commands as a user would, in one directory and with few of this JVM's settings. */
public final class Shell {
  static final Path CHECKOUT = Path.of(System.getProperty("jbtl.root"));
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private static final Duration DEADLINE = Duration.ofSeconds(170);

  private final Path directory;
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> prefix = new ArrayList<>();

  record Result(int status, String out, String err) {}

  public Shell(Path directory) {
    this.directory = directory;
    set("JAVA_HOME", System.getProperty("java.home"));
    set("OMPI_ALLOW_RUN_AS_ROOT", "1");
    set("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  }

  Shell set(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  /** Starts every later command through this one. */
  void through(Object... command) {
    Arrays.stream(command).map(String::valueOf).forEach(prefix::add);
  }

  /**
   * Copies the MPI program that most of these tests run, and returns its path within the directory.
   */
  String addGreeting() throws IOException {
    return addSource("app/Greeting.java");
  }

  /**
   * Copies a program from the resources to this path within the directory, and returns the path.
   */
  String addSource(String name) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    try (InputStream source = Shell.class.getResourceAsStream(file.getFileName() + ".txt")) {
      Files.write(file, source.readAllBytes());
    }
    return name;
  }

  /** Returns the output of a command that must succeed, with nothing on standard error. */
  public String succeed(Object... command) throws Exception {
    Result result = run(command);
    assertThat(result)
        .extracting(Result::status, Result::err)
        .as("%s", result)
        .containsExactly(0, "");
    return result.out();
  }

  Result run(Object... command) throws Exception {
    try (Running running = start(command)) {
      running.process.getOutputStream().close();
      return running.finish();
    }
  }

  /** Starts a command; a word that is a list stands for its elements. */
  Running start(Object... command) throws IOException {
    List<String> words = new ArrayList<>(prefix);
    for (Object word : command) {
      (word instanceof List<?> list ? list : List.of(word)).forEach(w -> words.add(w.toString()));
    }
    ProcessBuilder builder = new ProcessBuilder(words).directory(directory.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("JBTL_(CLASSPATH|MCA_.*)|CLASSPATH|.*JAVA_.*OPTIONS"));
    builder.environment().putAll(environment);
    Path out = Files.createTempFile(directory, "out", ".log");
    Path err = Files.createTempFile(directory, "err", ".log");
    return new Running(
        builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start(), out, err);
  }

  private static void await(Callable<Boolean> done, Callable<Object> state) throws Exception {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    while (!done.call()) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("the deadline has passed: " + state.call());
      }
      Thread.sleep(20);
    }
  }

  /** A command that has been started. Closing it kills what is left of it. */
  static final class Running implements AutoCloseable {
    final Process process;
    private final Path out;
    private final Path err;
    private final List<ProcessHandle> family = new ArrayList<>();

    private Running(Process process, Path out, Path err) {
      this.process = process;
      this.out = out;
      this.err = err;
    }

    /** Waits for lines of output, and notes which processes the command has by then. */
    void awaitLines(int count) throws Exception {
      await(() -> !process.isAlive() || sofar().out().lines().count() >= count, this::sofar);
      family.addAll(process.descendants().toList());
      assertThat(family).as("%s", sofar()).isNotEmpty();
    }

    /** Waits for the command, and for every process that {@link #awaitLines} saw. */
    Result finish() throws Exception {
      await(() -> !process.isAlive(), this::sofar);
      for (ProcessHandle member : family) {
        try (ProcessWatch watch = new ProcessWatch(member.pid())) {
          await(() -> !watch.isAlive(), () -> member.info() + " is still alive");
        }
      }
      return sofar();
    }

    Result sofar() throws IOException {
      int status = process.isAlive() ? -1 : process.exitValue();
      return new Result(status, Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
      family.addAll(process.descendants().toList());
      process.destroyForcibly();
      family.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
