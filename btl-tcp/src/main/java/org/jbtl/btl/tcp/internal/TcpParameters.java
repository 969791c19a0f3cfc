package org.jbtl.btl.tcp.internal;

import java.util.List;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Limits;
import org.jbtl.mca.Parameter;

/** The component's parameters, under Open MPI's names where it has the same setting. */
final class TcpParameters {
  static final int MAX_PORT = 65535;
  private static final int KIB = 1024;

  /** Lets data of a round size share a message with the headers of the layer above. */
  private static final int HEADER_ROOM = 256;

  /**
   * With its headers, just under eight of the kernel's largest packets. A little more would add a
   * tiny packet to every write, which costs the sender as much as a full one.
   */
  private static final int PIECE = 512 * KIB - 512;

  static final CommonParameters COMMON =
      new CommonParameters(
          "tcp",
          new Limits(
              /* inline= */ 64 * KIB + HEADER_ROOM,
              /* eager= */ 512 * KIB,
              /* rendezvous= */ 0,
              /* maxSend= */ 4096 * KIB + HEADER_ROOM,
              /* pipelineFragment= */ PIECE,
              /* rmaThreshold= */ 1L << 40,
              /* maxRma= */ 1L << 40,
              /* exclusivity= */ 100,
              /* latency= */ 20_000,
              /* bandwidth= */ 10_000));

  static final Parameter<List<String>> IF_INCLUDE =
      Parameter.list(
          "btl_tcp_if_include", "Interfaces to use, as names or CIDR ranges, best first.");
  static final Parameter<List<String>> IF_EXCLUDE =
      Parameter.list("btl_tcp_if_exclude", "Interfaces to avoid, as names or CIDR ranges.");
  static final Parameter<Integer> DISABLE_FAMILY =
      Parameter.integer("btl_tcp_disable_family", 0, 0, 6, "4 turns IPv4 off, and 6 IPv6.");
  static final Parameter<Integer> PORT_MIN_V4 = portMin(4);
  static final Parameter<Integer> PORT_RANGE_V4 = portRange(4);
  static final Parameter<Integer> PORT_MIN_V6 = portMin(6);
  static final Parameter<Integer> PORT_RANGE_V6 = portRange(6);
  static final Parameter<Long> SNDBUF =
      kernelBuffer(
          "btl_tcp_sndbuf", "send buffer; 0 lets the kernel tune it, or is 512k on loopback.");
  static final Parameter<Long> RCVBUF =
      kernelBuffer("btl_tcp_rcvbuf", "receive buffer; 0 lets the kernel tune it.");
  static final Parameter<Long> ENDPOINT_CACHE =
      Parameter.size(
          "btl_tcp_endpoint_cache",
          32 * KIB,
          Limits.MIN_SEND,
          8 * KIB * KIB,
          "Most bytes that one read takes before it is known where they belong.");
  static final Parameter<Long> COPY_LIMIT =
      Parameter.size(
          "btl_tcp_copy_limit",
          16 * KIB,
          0,
          8 * KIB * KIB,
          "Longest native body that is copied behind its header; a longer one is gathered.");
  static final Parameter<Integer> DIRECT_POLL_LIMIT =
      Parameter.integer(
          "btl_tcp_direct_poll_limit",
          4,
          0,
          KIB,
          "Most connections that are polled by reading each; beyond it a selector is asked.");
  static final Parameter<Integer> PEER_TIMEOUT =
      Parameter.integer(
          "btl_tcp_peer_timeout",
          30,
          2,
          86_400,
          "Seconds within which a dead host or a cut link is reported. The peer's kernel answers"
              + " for it, so a busy or stopped process is never affected.");
  static final Parameter<Integer> AUTH_TIMEOUT =
      Parameter.integer(
          "btl_tcp_auth_timeout",
          10,
          1,
          86_400,
          "Seconds that a caller has to prove the job's secret. A slow peer simply calls again.");

  static final List<Parameter<?>> ALL =
      List.of(
          IF_INCLUDE,
          IF_EXCLUDE,
          DISABLE_FAMILY,
          PORT_MIN_V4,
          PORT_RANGE_V4,
          PORT_MIN_V6,
          PORT_RANGE_V6,
          SNDBUF,
          RCVBUF,
          ENDPOINT_CACHE,
          COPY_LIMIT,
          DIRECT_POLL_LIMIT,
          PEER_TIMEOUT,
          AUTH_TIMEOUT);

  private TcpParameters() {}

  private static Parameter<Integer> portMin(int family) {
    return Parameter.integer(
        "btl_tcp_port_min_v" + family,
        0,
        0,
        MAX_PORT,
        "First IPv" + family + " port to try listening on; 0 lets the kernel choose.");
  }

  private static Parameter<Integer> portRange(int family) {
    return Parameter.integer(
        "btl_tcp_port_range_v" + family,
        MAX_PORT,
        1,
        MAX_PORT,
        "How many IPv" + family + " ports to try. Each rank on a host needs one.");
  }

  private static Parameter<Long> kernelBuffer(String name, String which) {
    return Parameter.size(name, 0, 0, 1 << 30, "The kernel's " + which);
  }
}
