package org.jbtl.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;

/** Runs an example as a job of processes on this host. */
final class Jobs {
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private Jobs() {}

  /** Returns the job's lines of output, having checked its exit status. */
  static List<String> run(int status, int ranks, Class<?> main, String... arguments)
      throws InterruptedException {
    String classPath = System.getProperty("java.class.path");
    try (LocalJob job =
        LocalLauncher.java(ranks, QUICK_START, classPath, main.getName(), arguments).start()) {
      assertThat(job.await(Duration.ofMinutes(2))).as(job::output).isEqualTo(status);
      return job.output().lines().toList();
    }
  }
}
