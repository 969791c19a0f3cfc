package org.jbtl.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.jbtl.launch.LocalJob;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AbsentPeerTest {
  @ParameterizedTest
  @ValueSource(strings = {"xpmem", "tcp", "efa", "pcie"})
  void operationsFinishWhileARankIsOutsideMpi(String transport, @TempDir Path folder)
      throws Exception {
    try (LocalJob job =
        TinyLimits.job(transport, 2, folder, Absent.class, 0, 0)
            .environment("SCRATCH_FILE", folder.resolve("data").toString())
            .start()) {
      assertThat(job.await(Duration.ofMinutes(2))).as(job::output).isZero();
      assertThat(job.output()).contains("rank 0 " + Absent.VERDICT, "rank 1 " + Absent.VERDICT);
    }
  }
}
