package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A stopped rank is waited for, well past the deadline for a dead host. The jobs share one pause,
 * whose seconds {@code -Djbtl.pause=60} sets.
 */
class SlowPeerTest {
  private static final Duration PAUSE = Duration.ofSeconds(Integer.getInteger("jbtl.pause", 5));

  private final List<LocalJob> jobs = new ArrayList<>();
  @TempDir Path directory;

  @AfterEach
  void endJobs() {
    jobs.forEach(LocalJob::close);
  }

  @Test
  void onOneHost() throws Exception {
    for (Transport transport : Transport.values()) {
      start(program(transport, "lo", true).command());
    }
    pauseEachRankOne();
  }

  @Test
  void onAnotherHost() throws Exception {
    try (Cluster cluster = new Cluster(Files.createDirectory(directory.resolve("cluster")))) {
      for (Transport transport : List.of(Transport.TCP, Transport.EFA)) {
        for (boolean acquainted : List.of(true, false)) {
          start(cluster.onNodeOfRank(program(transport, "data0", acquainted).command()));
        }
      }
      pauseEachRankOne();
    }
  }

  private Program program(Transport transport, String network, boolean acquainted)
      throws Exception {
    return new Program(Pause.class, acquainted, cue())
        .set(transport.settings(directory, network))
        .set("btl_tcp_peer_timeout=2", "btl_tcp_auth_timeout=1");
  }

  private Cue cue() {
    return new Cue(directory.resolve("cue"));
  }

  private void start(List<String> command) {
    jobs.add(LocalLauncher.of(2, command).start());
  }

  private void pauseEachRankOne() throws Exception {
    for (LocalJob job : jobs) {
      Program.awaitOutput(job, "rank 0 is ready", "rank 1 is ready");
      Program.signal(job.process(1), "STOP");
    }
    cue().give();
    Thread.sleep(PAUSE);
    for (LocalJob job : jobs) {
      assertThat(job.status(0)).as(job.output()).isEmpty();
      assertThat(job.output()).doesNotContain("done");
      Program.signal(job.process(1), "CONT");
    }
    for (LocalJob job : jobs) {
      assertThat(job.await(Program.DEADLINE)).as(job.output()).isZero();
      assertThat(job.output()).contains("rank 0 is done", "rank 1 is done");
    }
  }
}
