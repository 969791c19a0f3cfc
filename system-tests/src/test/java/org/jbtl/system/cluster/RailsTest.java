package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two hosts with two networks between them. {@code -Djbtl.rails.mbit=400} limits both, and prints
 * the rates on one and on two.
 */
class RailsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(names = {"TCP", "EFA"})
  void longDataTakesBothRails(Transport transport) throws Exception {
    try (Cluster cluster = new Cluster(directory)) {
      Integer rate = Integer.getInteger("jbtl.rails.mbit");
      if (rate != null) {
        limit(cluster, "data0", rate);
        limit(cluster, "mgmt0", rate);
        System.out.print(
            transport
                + " on one rail:\n"
                + run(cluster, transport, "data0", 3).replaceAll("jbtl:.*\n", ""));
      }
      String output = run(cluster, transport, "data0,mgmt0", rate == null ? 1 : 3);
      System.out.print(transport + " on two rails:\n" + output.replaceAll("jbtl:.*\n", ""));
      assertThat(stripedBytes(output)).as(output).hasSize(2).allMatch(bytes -> bytes > 0);
    }
  }

  @Test
  void aSlowRailCarriesLess() throws Exception {
    try (Cluster cluster = new Cluster(directory)) {
      limit(cluster, "mgmt0", 40);
      List<Long> shares = stripedBytes(run(cluster, Transport.TCP, "data0,mgmt0", 1));
      assertThat(shares.getLast()).isPositive().isLessThan(shares.getFirst() / 2);
    }
  }

  @Test
  void theStripesOfARailThatLeadsNowhereGoToTheOther() throws Exception {
    try (Cluster cluster = new Cluster(directory)) {
      cluster.cutDataNetwork();
      assertThat(stripedBytes(run(cluster, Transport.TCP, "mgmt0,data0", 1)))
          .containsExactly(2 * (16L << 20));
    }
  }

  private static void limit(Cluster cluster, String network, int megabits) throws Exception {
    for (int node = 0; node < Cluster.NODES; node++) {
      cluster.onNode(
          node,
          "tc qdisc add dev " + network + " root tbf rate " + megabits + "mbit burst 64k limit 1m");
    }
  }

  private String run(Cluster cluster, Transport transport, String networks, int rounds)
      throws Exception {
    Program program =
        new Program(LongTransfers.class, rounds)
            .set(transport.settings(directory, networks))
            .set("mpi_print_counters=1", "btl_tcp_peer_timeout=2");
    try (LocalJob job = LocalLauncher.of(2, cluster.onNodeOfRank(program.command())).start()) {
      assertThat(job.await(Program.DEADLINE)).as(job.output()).isZero();
      return job.output();
    }
  }

  private static List<Long> stripedBytes(String output) {
    return Pattern.compile("rank 0 to rank 1.*mpi_striped_bytes=(\\d+)")
        .matcher(output)
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .toList();
  }
}
