package org.jbtl.system.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An MPI program on each libfabric provider that runs without hardware, over loopback. */
class MpiOverLibfabricTest {
  @BeforeEach
  void requireLibfabric() {
    Prerequisites.file(Path.of("/usr/include/rdma/fabric.h"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp;ofi_rxm", "shm"})
  void runsOnVersion1(String provider) throws Exception {
    assertRuns("efa", Map.of("btl", "self,efa", "btl_efa_provider", provider));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void runsOnVersion2UnderItsAlias(String provider) throws Exception {
    String library = Prerequisites.condaEnvironment("ompi5") + "/lib/libfabric.so.1";
    assertRuns(
        "efa", Map.of("btl", "self,ofi", "btl_efa_provider", provider, "btl_efa_library", library));
  }

  @Test
  void runsUnderEfasRules(@TempDir Path directory) throws Exception {
    Path library = strictLibrary(directory);
    assertRuns(
        "efa",
        Map.of(
            "btl",
            "^xpmem",
            "btl_efa_library",
            library.toString(),
            "btl_efa_fabric",
            "efa-direct"));
  }

  @Test
  void windowsAndLongMessagesUseTheProvidersOwnOperations() throws Exception {
    assertNative("-Djbtl.mca.btl_efa_provider=tcp;ofi_rxm", "rma_with_data");
  }

  @Test
  void longMessagesAreReadOnEfa(@TempDir Path directory) throws Exception {
    assertNative("-Djbtl.mca.btl_efa_library=" + strictLibrary(directory), "native_get");
  }

  @Test
  void leavesPeersOnThisHostToXpmem() throws Exception {
    assertRuns("xpmem", Map.of("btl", "self,efa,xpmem", "btl_efa_provider", "tcp;ofi_rxm"));
  }

  private Path strictLibrary(Path directory) throws Exception {
    String root = "-I" + System.getProperty("jbtl.root");
    return Prerequisites.sharedLibrary(getClass(), "strict.c", directory, root, "-ldl");
  }

  private static void assertNative(String fabric, String messageCounter) throws Exception {
    List<String> options = List.of("-XX:TieredStopAtLevel=1", "-Djbtl.mca.btl=self,efa", fabric);
    String classPath = System.getProperty("java.class.path");
    try (LocalJob job =
        LocalLauncher.java(2, options, classPath, NativeOperations.class.getName(), messageCounter)
            .environment("FI_TCP_IFACE", "lo")
            .start()) {
      assertThat(job.await(Duration.ofSeconds(150))).as(job::output).isZero();
      assertThat(job.output().lines())
          .containsOnly(
              "lock: 1 native_atomic",
              "short put: 1 rma_injects",
              "fetch and add: 1 native_atomic",
              "compare and swap: 1 native_atomic",
              "fetched 2 and 7",
              "long put: 1 native_put",
              "get: 1 native_get",
              "long message: 1 " + messageCounter);
    }
  }

  private static void assertRuns(String transport, Map<String, String> settings) throws Exception {
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED");
    LocalLauncher launcher =
        LocalLauncher.java(
                2, options, System.getProperty("java.class.path"), Exchanges.class.getName())
            .environment("FI_TCP_IFACE", "lo")
            .environment("STRICT_fatal", "1")
            .environment("STRICT_refuse_percent", "20")
            .environment("JBTL_MCA_btl_base_verbose", "1");
    settings.forEach((name, value) -> launcher.environment("JBTL_MCA_" + name, value));
    try (LocalJob job = launcher.start()) {
      assertThat(job.await(Duration.ofSeconds(150))).as(job.output()).isZero();
      assertThat(job.output())
          .containsPattern("reaches rank 1 on \\S+ over " + transport)
          .contains("rank 0 has the sum 150000", "rank 1 has the sum 150000")
          .doesNotContain("WARNING");
    }
  }
}
