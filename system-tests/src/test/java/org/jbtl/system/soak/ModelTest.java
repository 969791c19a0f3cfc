package org.jbtl.system.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.system.soak.TinyLimits.SECONDS;
import static org.jbtl.system.soak.TinyLimits.SEED;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jbtl.launch.LocalJob;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@link RandomProgram}s on each transport; {@code scripts/soak} runs many. */
class ModelTest {
  /** Each job ends with the loss of a rank, so a long run is cut into many. */
  private static final int LONGEST_JOB_SECONDS = 15;

  @ParameterizedTest
  @MethodSource("org.jbtl.system.soak.TinyLimits#transports")
  @Timeout(value = 7, unit = TimeUnit.DAYS) // each job has a deadline
  void everyCallAgreesWithTheModel(String transport, @TempDir Path folder) throws Exception {
    for (int left = SECONDS, seed = SEED; left > 0; left -= LONGEST_JOB_SECONDS, seed++) {
      int seconds = Math.min(left, LONGEST_JOB_SECONDS);
      int ranks = 2 + Math.floorMod(seed, 3);
      try (LocalJob job =
          TinyLimits.job(transport, ranks, folder, RandomProgram.class, seconds, seed)
              .keepGoing()
              .start()) {
        job.await(Duration.ofSeconds(seconds + 150L));
        String report = transport + ", seed " + seed + ":\n" + job.output();
        System.out.print(report);
        assertThat(job.output().lines().filter(line -> line.contains(RandomProgram.VERDICT)))
            .as(report)
            .hasSize(transport.equals("self") ? 1 : ranks - 1);
        assertThat(report).doesNotContain(RandomProgram.FAULT);
      }
    }
  }
}
