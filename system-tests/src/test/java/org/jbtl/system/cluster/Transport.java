package org.jbtl.system.cluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jbtl.btl.testkit.Prerequisites;

/** Each transport, as it runs without special hardware. */
enum Transport {
  XPMEM,
  TCP,
  EFA,
  PCIE;

  /** Returns the settings that make a job use it, on loopback or else on {@code network}. */
  List<String> settings(Path directory, String network) throws IOException {
    List<String> settings = new ArrayList<>(List.of("btl=self," + this));
    switch (this) {
      case XPMEM -> {}
      case TCP -> settings.add("btl_tcp_if_include=" + network);
      case EFA -> {
        Prerequisites.file(Path.of("/usr/include/rdma/fabric.h"));
        settings.addAll(List.of("btl_efa_provider=tcp;ofi_rxm", "btl_efa_domain=" + network));
      }
      case PCIE -> {
        Path window = directory.resolve("window");
        try (RandomAccessFile file = new RandomAccessFile(window.toFile(), "rw")) {
          file.setLength(64 << 20);
        }
        settings.add("btl_pcie_aperture=" + window);
      }
    }
    return settings;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
