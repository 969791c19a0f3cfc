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

/** Runs {@link Soak} on each transport, with tiny limits; {@code scripts/soak} makes it long. */
class SoakTest {
  @ParameterizedTest
  @MethodSource("org.jbtl.system.soak.TinyLimits#transports")
  @Timeout(value = 7, unit = TimeUnit.DAYS) // the job's own deadline follows its length
  void everyByteIsRightAndNothingGrows(String transport, @TempDir Path folder) throws Exception {
    try (LocalJob job = TinyLimits.job(transport, 3, folder, Soak.class, SECONDS, SEED).start()) {
      int status = job.await(Duration.ofSeconds(SECONDS + 150L));
      System.out.print(transport + ", seed " + SEED + ":\n" + job.output());
      assertThat(status).as(job.output()).isZero();
      assertThat(job.output()).contains("over " + transport);
    }
  }
}
