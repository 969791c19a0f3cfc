package org.jbtl.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@link Soak} on each transport, with tiny limits; {@code scripts/soak} makes it long. */
class SoakTest {
  private static final int SECONDS = Integer.getInteger("jbtl.soak.seconds", 2);
  private static final int SEED = Integer.getInteger("jbtl.soak.seed", 1);

  static Stream<String> transports() {
    return Stream.of("self", "xpmem", "tcp", "efa", "pcie")
        .filter(name -> name.startsWith(System.getProperty("jbtl.soak.only", "")));
  }

  @ParameterizedTest
  @MethodSource("transports")
  @Timeout(value = 7, unit = TimeUnit.DAYS) // the job's own deadline follows its length
  void everyByteIsRightAndNothingGrows(String transport, @TempDir Path folder) throws Exception {
    List<String> settings = new ArrayList<>(List.of("btl=" + transport, "mpi_flow_window=256k"));
    for (String limit :
        List.of(
            "free_list_num=1",
            "free_list_inc=1",
            "free_list_max=4",
            "eager_limit=3k",
            "max_send_size=2k")) {
      settings.add("btl_" + transport + "_" + limit);
    }
    switch (transport) {
      case "xpmem" -> settings.add("btl_xpmem_ring_size=4k");
      case "tcp" -> settings.add("btl_tcp_if_include=lo");
      case "efa" -> {
        Prerequisites.program("fi_info");
        settings.add("btl_efa_provider=tcp;ofi_rxm");
      }
      case "pcie" -> {
        try (RandomAccessFile window =
            new RandomAccessFile(folder.resolve("window").toFile(), "rw")) {
          window.setLength(8 << 20);
        }
        settings.add("btl_pcie_aperture=" + folder.resolve("window"));
      }
      default -> {}
    }
    List<String> options =
        new ArrayList<>(
            List.of(
                "--enable-native-access=ALL-UNNAMED",
                "-Xms48m",
                "-Xmx48m",
                "-XX:+AlwaysPreTouch",
                "-XX:-UsePerfData"));
    settings.forEach(setting -> options.add("-Djbtl.mca." + setting));
    try (LocalJob job =
        LocalLauncher.java(
                transport.equals("self") ? 1 : 3,
                options,
                System.getProperty("java.class.path"),
                Soak.class.getName(),
                Integer.toString(SECONDS),
                Integer.toString(SEED))
            .environment("FI_TCP_IFACE", "lo")
            .start()) {
      int status = job.await(Duration.ofSeconds(SECONDS + 150L));
      System.out.print(transport + ", seed " + SEED + ":\n" + job.output());
      assertThat(status).as(job.output()).isZero();
      assertThat(job.output()).contains("over " + transport);
    }
  }
}
