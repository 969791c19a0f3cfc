package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jbtl.btl.internal.ProcessWatch;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Spawning where no launcher offers it. {@code -Djbtl.spawns=200} repeats it, and prints what the
 * parent holds.
 */
class SpawnTest {
  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS) // the job's own deadline follows its length
  void childrenJoinThroughSharedMemory() throws Exception {
    int rounds = Integer.getInteger("jbtl.spawns", 2);
    Program program =
        new Program(Spawning.class, rounds, false).set("mpi_port_if_include=lo", "btl=self,xpmem");
    try (LocalJob job = LocalLauncher.of(2, program.command()).start()) {
      assertThat(job.await(Program.DEADLINE.plusSeconds(5L * rounds))).as(job.output()).isZero();
      job.output().lines().filter(line -> line.startsWith("round")).forEach(System.out::println);
      assertThat(job.output())
          .contains(
              "child 0 of program 0 has [a b]",
              "child 1 of program 1 has [c]",
              "round " + rounds + " of 4 ranks, codes [0, 0]");
      assertThat(
              Pattern.compile("(\\d+) (descriptors|threads)")
                  .matcher(job.output())
                  .results()
                  .map(found -> Integer.valueOf(found.group(1))))
          .isNotEmpty()
          .allMatch(count -> count < 100);
    }
  }

  @Test
  void theChildrenOfASingletonEndWhenItFails() throws Exception {
    Program program =
        new Program(Spawning.class, 1, true)
            .set("mpi_port_if_include=lo", "launch_bootstrap=singleton");
    try (LocalJob job = LocalLauncher.of(1, program.command()).start()) {
      assertThat(job.await(Program.DEADLINE)).as(job.output()).isOne();
      List<Long> children =
          Pattern.compile("is process (\\d+)")
              .matcher(job.output())
              .results()
              .map(found -> Long.valueOf(found.group(1)))
              .toList();
      assertThat(children).as(job.output()).hasSize(2);
      for (long child : children) {
        try (ProcessWatch watch = new ProcessWatch(child)) {
          Program.await(() -> !watch.isAlive(), () -> "process " + child + " lives");
        }
      }
    }
  }
}
