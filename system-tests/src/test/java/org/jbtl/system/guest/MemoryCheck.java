package org.jbtl.system.guest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.system.cluster.MpiSuites;
import org.junit.jupiter.api.Test;

/** What only a kernel's own pinning and mapping of memory can show. */
class MemoryCheck {
  @Test
  void registrationsFollowTheMemoryAndSurviveAChildAndThePeersDeath() throws InterruptedException {
    String output =
        run(List.of(), "btl_xpmem_rcache_soft_limit=2", "btl_efa_mr_max_cached_count=2");
    assertThat(output)
        .containsPattern("addresses reused: [1-9]")
        .contains("the child ended with 7", "the loss is an error");
    if (Driver.chosen() != Driver.BAR) {
      assertThat(output).containsPattern("evictions: [1-9]");
    }
  }

  /** Root may lock any amount, so the capability goes too. */
  @Test
  void dataStillMovesWhenLittleMemoryMayBeLocked() throws InterruptedException {
    List<String> limited =
        List.of("prlimit", "--memlock=" + (64 << 20), "setpriv", "--bounding-set=-ipc_lock");
    assertThat(run(limited)).contains("the long message is intact", "the loss is an error");
  }

  private static String run(List<String> prefix, String... settings) throws InterruptedException {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(
        MpiSuites.environment(
            Stream.concat(Driver.chosen().settings.stream(), Stream.of(settings)).toList()));
    command.addAll(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            MemoryChurn.class.getName()));
    try (LocalJob job = LocalLauncher.of(2, command).keepGoing().start()) {
      job.await(Duration.ofMinutes(10));
      System.out.print(job.output());
      assertThat(job.status(0)).as(job::output).hasValue(0);
      return job.output();
    }
  }
}
