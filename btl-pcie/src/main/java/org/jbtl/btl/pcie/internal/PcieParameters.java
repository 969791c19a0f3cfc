package org.jbtl.btl.pcie.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.CacheParameters;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Limits;
import org.jbtl.mca.Parameter;
import org.jbtl.mpool.RegistrationCache;

/** The declarations of the {@code btl_pcie_} parameters. */
final class PcieParameters {
  private static final int KIB = 1024;
  private static final int AXON_LIVE_HANDLES = 16;

  static final CommonParameters COMMON =
      new CommonParameters(
          "pcie",
          new Limits(
              /* inline= */ 4 * KIB,
              /* eager= */ 16 * KIB,
              /* rendezvous= */ 0,
              /* maxSend= */ 32 * KIB,
              /* pipelineFragment= */ 16 * KIB,
              /* rmaThreshold= */ 16 * KIB + 1,
              /* maxRma= */ 2 * KIB * KIB,
              /* exclusivity= */ 500,
              /* latency= */ 1000,
              /* bandwidth= */ 32_000));

  static final CacheParameters CACHE =
      new CacheParameters(
          "pcie",
          new RegistrationCache.Limits(
              AXON_LIVE_HANDLES, AXON_LIVE_HANDLES, AXON_LIVE_HANDLES, 4L << 30));

  static final Parameter<DriverKind> DRIVER =
      Parameter.choice(
          "btl_pcie_driver",
          DriverKind.AUTO,
          "The driver; auto takes aperture if a window is named, else axon if its files are.");

  static final Parameter<Integer> FIFO_ENTRIES =
      Parameter.integer(
          "btl_pcie_fifo_entries",
          256,
          2,
          1 << 16,
          "Messages in flight to each peer, rounded down to a power of two; lowered to fit.");

  static final Parameter<Long> BUFFER_SIZE =
      Parameter.size(
          "btl_pcie_buffer_size",
          256 * KIB,
          AreaLayout.MESSAGES_PER_BUFFER * Limits.MIN_SEND,
          1 << 28,
          "Bytes in flight to each peer, rounded down to a power of two; lowered to fit.");

  static final Parameter<Duration> PEER_TIMEOUT =
      Parameter.seconds(
          "btl_pcie_peer_timeout",
          Duration.ofMinutes(3),
          "Time without a heartbeat after which a peer on another host is lost; 0 waits for ever.");

  static final Parameter<String> APERTURE =
      Parameter.text(
          "btl_pcie_aperture",
          "",
          "The window, whose contents are overwritten: a PCI address, a sysfs resourceN file,"
              + " a DAX device or an ordinary file.");

  static final Parameter<Duration> TAKEOVER_WAIT =
      Parameter.seconds(
          "btl_pcie_takeover_wait",
          Duration.ofSeconds(2),
          "How long another host's job must show no heartbeat before its window is taken over.");

  static final Parameter<String> LOCAL_RESOURCES =
      Parameter.text(
          "btl_pcie_local_resources",
          "",
          "The file that gives each core's Axon device, in lines of 'host:core device'.");

  static final Parameter<String> REMOTE_RESOURCES =
      Parameter.text(
          "btl_pcie_remote_resources",
          "",
          "The file that pairs Axon devices, in lines of 'host:device host:device'.");

  static final Parameter<Integer> DMA_REQUESTS =
      Parameter.integer(
          "btl_pcie_dma_requests",
          8,
          1,
          AxonDevice.STATUS_WORDS,
          "Most DMA requests in flight on each Axon device.");

  static final Parameter<Duration> DMA_TIMEOUT =
      Parameter.seconds(
          "btl_pcie_dma_timeout",
          Duration.ofSeconds(30),
          "Time after which an unfinished DMA request fails its link; 0 waits for ever.");

  static final Parameter<Integer> DMA_SUCCESS =
      Parameter.integer(
          "btl_pcie_dma_success",
          1,
          0,
          Integer.MAX_VALUE,
          "The status with which the Axon driver reports a good DMA request; 0 accepts any.");

  private PcieParameters() {}

  /** Returns all but the common ones. */
  static List<Parameter<?>> all() {
    List<Parameter<?>> all =
        new ArrayList<>(
            List.of(
                DRIVER,
                FIFO_ENTRIES,
                BUFFER_SIZE,
                PEER_TIMEOUT,
                APERTURE,
                TAKEOVER_WAIT,
                LOCAL_RESOURCES,
                REMOTE_RESOURCES,
                DMA_REQUESTS,
                DMA_TIMEOUT,
                DMA_SUCCESS));
    all.addAll(CACHE.all());
    return List.copyOf(all);
  }
}
