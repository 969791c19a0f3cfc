package org.jbtl.system.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jbtl.btl.pcie.internal.AxonModel;
import org.jbtl.btl.testkit.Prerequisites;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The MPI suites on each transport that needs no hardware. Module {@code mpi} runs them on xpmem.
 */
@Timeout(600)
class MpiSuitesTest {
  private static final int MOST_RANKS = 6;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(names = {"TCP", "EFA", "PCIE"})
  void onOneHost(Transport transport) throws IOException {
    List<String> prefix =
        MpiSuites.environment(transport.settings(directory, "lo"), "FI_TCP_IFACE=lo");
    MpiSuites.assertPass(_ -> prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"efa", "efa-direct"})
  void onTheModelOfEfa(String fabric) {
    Prerequisites.file(Path.of("/usr/include/rdma/fabric.h"));
    Path library =
        Prerequisites.sharedLibrary(
            getClass(),
            "/org/jbtl/system/libfabric/strict.c",
            directory,
            "-I" + System.getProperty("jbtl.root"),
            "-ldl");
    List<String> settings =
        List.of(
            "btl=self,efa",
            "btl_efa_library=" + library,
            "btl_efa_fabric=" + fabric,
            "btl_efa_domain=efa_1-rdm",
            "btl_efa_receive_memory=1m");
    MpiSuites.assertPass(
        rank -> MpiSuites.environment(settings, "STRICT_fatal=1", "STRICT_seed=" + rank));
  }

  @Test
  void onTheModelOfAxon() throws IOException {
    AxonModel model = new AxonModel(directory, MOST_RANKS);
    List<String> settings = new ArrayList<>(List.of("btl=self,pcie"));
    model.settings().forEach((name, value) -> settings.add(name + "=" + value));
    List<List<String>> prefixes = new ArrayList<>();
    for (int host = 0; host < MOST_RANKS; host++) {
      prefixes.add(
          MpiSuites.environment(
              settings,
              "LD_PRELOAD=" + AxonModel.library(),
              "AXON_MODEL_HOSTNAME=" + model.hostName(host)));
    }
    MpiSuites.assertPass(prefixes::get);
  }

  @Test
  void onTwoHostsWithPairsOfRanksOnEach() throws Exception {
    try (Cluster cluster = new Cluster(directory)) {
      List<String> environment =
          MpiSuites.environment(List.of("btl=self,xpmem,tcp", "btl_tcp_if_include=data0"));
      MpiSuites.assertPass(
          rank ->
              Stream.concat(
                      Stream.of(cluster.prefixFor(rank / 2 % Cluster.NODES)), environment.stream())
                  .toList());
    }
  }
}
