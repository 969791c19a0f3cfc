package org.jbtl.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;

class TaskFarmTest {
  @Test
  void aKilledWorkerIsReplacedAndTheCountIsRight() throws InterruptedException {
    List<String> options = List.of("-XX:TieredStopAtLevel=1", "-Djbtl.mca.mpi_port_if_include=lo");
    try (LocalJob job =
        LocalLauncher.java(
                3, options, System.getProperty("java.class.path"), TaskFarm.class.getName(), "50")
            .keepGoing()
            .start()) {
      while (!job.output().contains("worker 2 is process")) {
        assertThat(job.status(2)).as(job.output()).isEmpty();
        Thread.sleep(2);
      }
      job.process(2).destroyForcibly();
      job.await(Duration.ofMinutes(2));
      assertThat(job.output()).contains("replacing 1 of 2 workers", "348513 primes below 5000000");
      assertThat(List.of(job.status(0).orElseThrow(), job.status(1).orElseThrow()))
          .as(job.output())
          .containsOnly(0);
    }
  }
}
