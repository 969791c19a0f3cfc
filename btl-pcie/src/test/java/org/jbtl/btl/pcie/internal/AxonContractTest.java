package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.jbtl.btl.pcie.internal.AxonModel.Word;
import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract, on the model of the Axon driver. Each rank is a process with a host name of its
 * own, so a dead or stopped peer is known only by its heartbeat.
 */
class AxonContractTest extends BtlContract {
  private static final int HOSTS = 3;

  private final Subject subject = Subject.named("pcie");
  private AxonModel model;

  @BeforeEach
  void plugIn(@TempDir Path directory) throws IOException {
    model = new AxonModel(directory, HOSTS);
    model.settings().forEach(subject::parameter);
    for (int host = 0; host < HOSTS; host++) {
      subject.environment(host, "AXON_MODEL_HOSTNAME", model.hostName(host).toString());
    }
  }

  @AfterEach
  void theDriverSawNoMisuse() {
    assertThat(model.get(0, Word.VIOLATIONS) + model.get(1, Word.VIOLATIONS)).isZero();
  }

  @Override
  protected Subject subject() {
    int longerThanAStop = Integer.getInteger("jbtl.testkit.stopSeconds", 2) + 3;
    return subject
        .environment("LD_PRELOAD", AxonModel.library().toString())
        .parameter("btl_pcie_peer_timeout", Integer.toString(longerThanAStop))
        .cutLinkWith("rm '" + model.cable(0, 1) + "'")
        .tinyParameter("btl_pcie_fifo_entries", "4")
        .tinyParameter("btl_pcie_buffer_size", "4k")
        .tinyParameter("btl_pcie_dma_requests", "2")
        .expectCounters("native_put", "native_get", "dma_requests");
  }
}
