package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jbtl.launch.LocalJob;

/** The command line of a rank, and ways to follow a running job. */
final class Program {
  /** Far beyond what any step takes, even on a loaded machine. */
  static final Duration DEADLINE = Duration.ofSeconds(Long.getLong("jbtl.test.jobSeconds", 120));

  private final List<String> options =
      new ArrayList<>(
          List.of(
              "--enable-native-access=ALL-UNNAMED",
              "-XX:-UsePerfData",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC"));
  private final List<String> target = new ArrayList<>();

  Program(Class<?> main, Object... arguments) {
    target.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Arrays.stream(arguments).map(String::valueOf).forEach(target::add);
  }

  Program options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Sets parameters, each written "name=value". */
  Program set(List<String> settings) {
    settings.forEach(setting -> options.add("-Djbtl.mca." + setting));
    return this;
  }

  Program set(String... settings) {
    return set(List.of(settings));
  }

  List<String> command() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(target);
    return command;
  }

  static void awaitOutput(LocalJob job, String... texts) throws InterruptedException {
    await(
        () -> {
          boolean ended = job.status(0).isPresent() && job.status(1).isPresent();
          if (ended) {
            job.close(); // for the last of the output
            assertThat(job.output()).contains(texts);
          }
          return Arrays.stream(texts).allMatch(job.output()::contains);
        },
        () -> "waiting for " + List.of(texts) + " in:\n" + job.output());
  }

  static void await(BooleanSupplier done, Supplier<String> state) throws InterruptedException {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    while (!done.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as(state).isNegative();
      Thread.sleep(20);
    }
  }

  static void signal(ProcessHandle process, String name) throws IOException, InterruptedException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }
}
