package org.jbtl.system.soak;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.LocalLauncher;

/** Starts jobs whose rings, fragments and credit are so small that every queue fills. */
final class TinyLimits {
  static final int SECONDS = Integer.getInteger("jbtl.soak.seconds", 2);
  static final int SEED = Integer.getInteger("jbtl.soak.seed", 1);

  private TinyLimits() {}

  static Stream<String> transports() {
    return Stream.of("self", "xpmem", "tcp", "efa", "pcie")
        .filter(name -> name.startsWith(System.getProperty("jbtl.soak.only", "")));
  }

  /** Returns a launcher of {@code ranks}, or of one if the transport reaches no other. */
  static LocalLauncher job(
      String transport, int ranks, Path folder, Class<?> main, int seconds, int seed)
      throws IOException {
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
        Path aperture = Files.createTempFile(folder, "window", "");
        try (RandomAccessFile window = new RandomAccessFile(aperture.toFile(), "rw")) {
          window.setLength(8 << 20);
        }
        settings.add("btl_pcie_aperture=" + aperture);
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
    return LocalLauncher.java(
            transport.equals("self") ? 1 : ranks,
            options,
            System.getProperty("java.class.path"),
            main.getName(),
            Integer.toString(seconds),
            Integer.toString(seed))
        .environment("FI_TCP_IFACE", "lo");
  }
}
