package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jbtl check}. */
class CheckTest {
  private static final String JBTL = System.getProperty("jbtl.root") + "/scripts/jbtl";

  @Test
  void aloneItChecksEachTransportAndSaysWhyOthersCannotRun() throws Exception {
    String table =
        run(
            1,
            List.of(
                JBTL,
                "check",
                "--mca",
                "btl_tcp_if_include",
                "lo",
                "--mca",
                "btl_efa_provider",
                "tcp;ofi_rxm"));
    assertThat(table)
        .containsPattern(
            "xpmem +shared memory +native put, get, atomic \\(mapped.* [0-9.]+ +\\d+ +passed")
        .containsPattern("tcp +lo +messages .* passed")
        .containsPattern("efa +provider tcp;ofi_rxm.* native put, get, atomic .* passed")
        .containsPattern("pcie +unavailable")
        .containsPattern("pcie on 0@.*btl_pcie_");
  }

  @Test
  void underALauncherItChecksBetweenHosts(@TempDir Path directory) throws Exception {
    try (Cluster cluster = new Cluster(directory)) {
      assertThat(
              run(
                  2,
                  cluster.onNodeOfRank(
                      List.of(
                          JBTL,
                          "check",
                          "--mca",
                          "btl",
                          "xpmem,tcp",
                          "--mca",
                          "btl_tcp_if_include",
                          "data0"))))
          .containsPattern("0@node0 1@node1 +tcp +data0 .* passed")
          .containsPattern("0@node0 1@node1 +xpmem +unavailable");
    }
  }

  private static String run(int ranks, List<String> command) throws InterruptedException {
    try (LocalJob job =
        LocalLauncher.of(ranks, command)
            .environment("JBTL_CLASSPATH", System.getProperty("java.class.path"))
            .environment("FI_TCP_IFACE", "lo")
            .start()) {
      assertThat(job.await(Program.DEADLINE)).as(job::output).isZero();
      return job.output();
    }
  }
}
