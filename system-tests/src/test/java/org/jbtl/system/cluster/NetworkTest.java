package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.system.cluster.Program.DEADLINE;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two ranks on two hosts, and the networks between them. */
class NetworkTest {
  private static final int PEER_TIMEOUT = 3;

  /** For a loaded machine; the kernel alone would take a quarter of an hour, the default 30 s. */
  private static final Duration ALLOWANCE = Duration.ofSeconds(12);

  private final List<LocalJob> jobs = new ArrayList<>();
  @TempDir Path directory;
  private Cluster cluster;
  private Cue cue;

  @BeforeEach
  void buildCluster() throws Exception {
    cluster = new Cluster(directory);
    cue = new Cue(directory.resolve("cue"));
  }

  @AfterEach
  void dismantle() {
    jobs.forEach(LocalJob::close);
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void ipv6AloneCarriesAJob() throws Exception {
    cluster.onNode(0, "ip -4 address flush data0");
    assertThat(connectionsOf("btl_tcp_if_include=fd77::/64"))
        .hasSize(2)
        .allMatch(line -> line.contains("[fd77::2]"));
  }

  @Test
  void aBridgeIsPassedOverAndAnAddressThatIsSilentGivesWayToTheNext() throws Exception {
    cluster.cutDataNetwork();
    assertThat(connectionsOf("btl_tcp_if_include=docker0,10.77.0.0/24,mgmt0"))
        .hasSize(2)
        .allMatch(line -> line.contains("10.76.0.2:"));
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "EFA"})
  void aCutLinkEndsWhatIsPending(Transport transport) throws Exception {
    List<LocalJob> returning =
        List.of(
            start(transport, new Program(Outage.class, true, cue)),
            start(transport, new Program(Outage.class, false, cue)));
    LocalJob fatal =
        start(transport, new Program(PeerDeath.class, PeerDeath.End.INFLICTED, false, cue));
    for (LocalJob job : jobs) {
      Program.awaitOutput(job, "rank 0 is ready", "rank 1 is ready");
    }
    cluster.cutDataNetwork();
    cue.give();
    for (LocalJob job : jobs) {
      assertThat(job.await(ALLOWANCE.plusSeconds(PEER_TIMEOUT))).as(job.output()).isNotZero();
    }
    for (LocalJob job : returning) {
      assertThat(job.output())
          .containsPattern("rank 0 threw: .*rank 1 on node1 over " + transport)
          .containsPattern("rank 1 threw: .*rank 0 on node0 over " + transport);
    }
    assertThat(fatal.output())
        .contains("rank 1 on node1 over " + transport)
        .doesNotContain("goes on");
    assertThat(cluster.processes()).isEmpty();
    assertThat(cluster.onNode(0, "ss -Hltun") + cluster.onNode(1, "ss -Hltun")).isEmpty();
  }

  /** Runs a job over tcp to its end, and returns the connections that node0 had meanwhile. */
  private List<String> connectionsOf(String setting) throws Exception {
    LocalJob job = start(new Program(Pause.class, true, cue).set("btl=self,tcp", setting));
    Program.awaitOutput(job, "rank 0 is ready", "rank 1 is ready");
    String connections = cluster.onNode(0, "ss -Htn state established");
    cue.give();
    assertThat(job.await(DEADLINE)).as(job.output()).isZero();
    return connections.lines().toList();
  }

  private LocalJob start(Transport transport, Program program) throws Exception {
    program.set(transport.settings(directory, "data0"));
    return start(program.set("btl_" + transport + "_peer_timeout=" + PEER_TIMEOUT));
  }

  private LocalJob start(Program program) {
    jobs.add(LocalLauncher.of(2, cluster.onNodeOfRank(program.command())).keepGoing().start());
    return jobs.getLast();
  }
}
