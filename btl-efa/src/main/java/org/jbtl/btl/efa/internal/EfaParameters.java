package org.jbtl.btl.efa.internal;

import java.time.Duration;
import java.util.List;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Limits;
import org.jbtl.btl.efa.internal.fabric.FabricEnvironment;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** The component's parameters. */
final class EfaParameters {
  enum Switch {
    AUTO,
    ON,
    OFF
  }

  static final String EFA = "efa";

  private static final int KIB = 1024;

  // With its header, a frame then just fits the providers' eager and medium protocols.
  private static final int INLINE = 16 * KIB - Frame.HEADER_BYTES;
  private static final int MAX_SEND = 64 * KIB - Frame.HEADER_BYTES;

  static final CommonParameters COMMON = common(MAX_SEND, 128 * KIB, 1L << 30);

  /**
   * Just under 16 of TCP's longest packets. Linux reads no acknowledgement within so much of one
   * write, and a longer write takes a quarter longer for each byte.
   */
  private static final long TCP_WRITE = 1022 * KIB;

  /** Each frame costs system calls there, and a rendezvous costs more than copying this much. */
  private static final CommonParameters OVER_TCP =
      common(FabricEnvironment.TCP_FRAME - Frame.HEADER_BYTES, 384 * KIB, TCP_WRITE);

  static final Parameter<String> PROVIDER =
      Parameter.text(
          "btl_efa_provider", EFA, "The libfabric provider; any with RDM endpoints will do.");
  static final Parameter<String> FABRIC =
      Parameter.text(
          "btl_efa_fabric", "", "Exact name of the fabric; empty means any, efa-direct last.");
  static final Parameter<String> DOMAIN =
      Parameter.text(
          "btl_efa_domain",
          "",
          "Exact name of the domain, or a list of them to stripe over; empty picks the nearest adapters.");
  static final Parameter<String> LIBRARY =
      Parameter.text("btl_efa_library", "libfabric.so.1", "File name or path of libfabric.");
  static final Parameter<Boolean> USE_DEVICE_RDMA =
      Parameter.flag(
          "btl_efa_use_device_rdma",
          true,
          "Whether put, get and atomics use the provider's own operations, and not messages.");
  static final Parameter<Switch> HMEM =
      Parameter.choice(
          "btl_efa_hmem",
          Switch.AUTO,
          "Whether to ask for FI_HMEM, so that GPU memory moves in place; auto asks if there is a"
              + " GPU.");
  static final Parameter<Boolean> VERIFY_KEYS =
      Parameter.flag(
          "btl_efa_verify_keys",
          true,
          "Whether a key that may have been revoked is looked up at its owner before use. Off saves"
              + " a round trip, and leaves the use of a revoked key undefined.");
  static final Parameter<Long> MIN_VERIFIED_SIZE =
      Parameter.size(
          "btl_efa_min_verified_size",
          8 * KIB,
          0,
          1L << 50,
          "A shorter put or get whose key needs looking up goes in messages, which takes one round"
              + " trip and not two.");
  static final Parameter<Long> MAX_MEMCPY_SIZE =
      Parameter.size(
          "btl_efa_max_memcpy_size",
          4 * KIB,
          0,
          1L << 30,
          "Longest message body that is copied; a longer one in native memory is sent in place.");
  static final Parameter<Long> RECEIVE_MEMORY =
      Parameter.size(
          "btl_efa_receive_memory",
          4 * KIB * KIB,
          0,
          1L << 30,
          "Total length of the receive buffers that are kept posted; at least two always are.");
  static final Parameter<Integer> WINDOW =
      Parameter.integer(
          "btl_efa_window",
          256,
          2,
          Frame.MAX_WINDOW,
          "Messages that a peer may send here before it must wait for them to be delivered.");
  static final Parameter<Boolean> MR_CACHE_ENABLE =
      Parameter.flag("btl_efa_mr_cache_enable", true, "Whether registrations are kept for reuse.");
  static final Parameter<Boolean> MR_CACHE_GLOBAL =
      Parameter.flag(
          "btl_efa_mr_cache_global",
          false,
          "Says that host memory of the global scope, such as an address from C code, is never unmapped,"
              + " so that its registrations may be kept too.");
  static final Parameter<Integer> MR_MAX_CACHED_COUNT =
      Parameter.integer(
          "btl_efa_mr_max_cached_count",
          0,
          0,
          1 << 24,
          "Most registrations that are kept; 0 means nine tenths of what the device holds.");
  static final Parameter<Long> MR_MAX_CACHED_SIZE =
      Parameter.size(
          "btl_efa_mr_max_cached_size",
          0,
          0,
          1L << 50,
          "Most registered bytes that are kept; 0 means nine tenths of what the device may pin.");
  static final Parameter<Duration> RETRY_TIMEOUT =
      Parameter.seconds(
          "btl_efa_retry_timeout",
          Duration.ofSeconds(60),
          "How long the provider may refuse an operation with FI_EAGAIN, or withhold a message; 0"
              + " means for ever. Unless it is set explicitly, the clock stops while the peer is"
              + " alive but not polling.");
  static final Parameter<Duration> PEER_TIMEOUT =
      Parameter.seconds(
          "btl_efa_peer_timeout",
          Duration.ofSeconds(30),
          "Time within which a dead host or a cut link is reported; 0 leaves that to the provider."
              + " A slow or stopped peer never counts as dead.");
  static final Parameter<String> WATCH_INTERFACE =
      Parameter.text(
          "btl_efa_watch_interface",
          "",
          "Network interface on which other hosts check that this rank is alive; empty means the"
              + " provider's own, or else the first that is up.");

  static final List<Parameter<?>> ALL =
      List.of(
          PROVIDER,
          FABRIC,
          DOMAIN,
          LIBRARY,
          USE_DEVICE_RDMA,
          HMEM,
          VERIFY_KEYS,
          MIN_VERIFIED_SIZE,
          MAX_MEMCPY_SIZE,
          RECEIVE_MEMORY,
          WINDOW,
          MR_CACHE_ENABLE,
          MR_CACHE_GLOBAL,
          MR_MAX_CACHED_COUNT,
          MR_MAX_CACHED_SIZE,
          RETRY_TIMEOUT,
          PEER_TIMEOUT,
          WATCH_INTERFACE);

  private EfaParameters() {}

  /** Returns the limits that {@code values} give, where the defaults depend on the provider. */
  static Limits limits(String provider, Parameters values) {
    return (provider.startsWith("tcp") ? OVER_TCP : COMMON).limits(values);
  }

  private static CommonParameters common(int maxSend, int eager, long maxRma) {
    return new CommonParameters(
        EFA,
        new Limits(
            /* inline= */ INLINE,
            eager,
            /* rendezvous= */ 0,
            maxSend,
            /* pipelineFragment= */ maxSend,
            /* rmaThreshold= */ eager + 1L,
            maxRma,
            /* exclusivity= */ 1024,
            /* latency= */ 15_000,
            /* bandwidth= */ 100_000));
  }
}
