package org.jbtl.btl.efa.internal.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FabricEnvironmentTest {
  @Test
  void hugePagesThatTheUserAsksForWinOverForkSafety() {
    assertThat(FabricEnvironment.defaults("efa", Map.of("FI_EFA_USE_HUGE_PAGE", "1")))
        .doesNotContainKey("FI_EFA_FORK_SAFE");
    assertThat(FabricEnvironment.defaults("efa", Map.of("FI_EFA_USE_HUGE_PAGE", "OFF")))
        .containsEntry("FI_EFA_FORK_SAFE", "1");
  }

  @Test
  void onlyEfaLosesItsMemoryMonitor() {
    assertThat(FabricEnvironment.defaults("efa", Map.of()))
        .containsEntry("FI_MR_CACHE_MONITOR", "disabled");
    assertThat(FabricEnvironment.defaults("cxi", Map.of()))
        .doesNotContainKey("FI_MR_CACHE_MONITOR");
  }

  @Test
  void onlyVerbsLosesItsCacheAndGetsAShortQueue() {
    assertThat(FabricEnvironment.defaults("verbs;ofi_rxm", Map.of()))
        .containsEntry("FI_MR_CACHE_MAX_COUNT", "0")
        .containsEntry("FI_OFI_RXM_MSG_RX_SIZE", "512");
    assertThat(FabricEnvironment.defaults("cxi", Map.of()))
        .doesNotContainKeys("FI_MR_CACHE_MAX_COUNT", "FI_OFI_RXM_MSG_RX_SIZE");
  }

  @Test
  void onlyOverTcpDoesRxmSendLongFramesWholeThroughFewBuffers() {
    assertThat(FabricEnvironment.defaults("tcp;ofi_rxm", Map.of()))
        .containsEntry("FI_OFI_RXM_EAGER_LIMIT", "524544")
        .containsEntry("FI_OFI_RXM_MSG_RX_SIZE", "32");
    assertThat(FabricEnvironment.defaults("verbs;ofi_rxm", Map.of()))
        .doesNotContainKey("FI_OFI_RXM_EAGER_LIMIT");
  }

  @Test
  void rxmSharesItsReceiveQueueUnlessTheUserSaysOtherwise() {
    assertThat(FabricEnvironment.defaults("verbs;ofi_rxm", Map.of()))
        .containsEntry("FI_OFI_RXM_USE_SRX", "1");
    assertThat(FabricEnvironment.defaults("verbs;ofi_rxm", Map.of("FI_OFI_RXM_USE_SRX", "0")))
        .doesNotContainKey("FI_OFI_RXM_USE_SRX");
  }
}
