package org.jbtl.btl.pcie.internal;

import java.io.IOException;
import java.nio.file.Path;
import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The contract, on an ordinary file. */
class ApertureContractTest extends BtlContract {
  private Path window;

  @BeforeEach
  void makeWindow(@TempDir Path directory) throws IOException {
    window = directory.resolve("window");
    Rig.window(window, 64 << 20);
  }

  @Override
  protected Subject subject() {
    return Subject.named("pcie")
        .parameter("btl_pcie_aperture", window.toString())
        .tinyParameter("btl_pcie_fifo_entries", "4")
        .tinyParameter("btl_pcie_buffer_size", "4k")
        .expectCounters("native_put")
        .forbidCounters("native_get", "ordinary_allocations");
  }
}
