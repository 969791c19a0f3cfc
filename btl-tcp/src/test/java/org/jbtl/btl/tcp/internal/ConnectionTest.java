package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
  @Test
  void aJobOnOneHostListensOnlyOnLoopback() throws UnavailableException {
    try (Ranks ranks = new Ranks(2)) {
      assertThat(ranks.routes(0)).isNotEmpty().allMatch(route -> route.nic().isLoopback());
    }
  }

  @Test
  void connectsOnlyToPeersThatAreUsed() throws UnavailableException {
    try (Ranks ranks = new Ranks(3)) {
      Endpoint used = ranks.add(0, 1);
      Endpoint unused = ranks.add(0, 2);
      ranks.add(1, 0);
      ranks.add(2, 0);
      Ranks.send(used, 7);
      ranks.await(
          () -> used.counters().get("connections") == 1 && !ranks.heard(1).isEmpty(), 0, 1, 2);
      assertThat(unused.counters().get("connections")).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4, 16})
  void ranksThatAllCallAtOnceGetOneConnectionAPair(int directPollLimit) throws Exception {
    int size = 8;
    int[] all = IntStream.range(0, size).toArray();
    for (int round = 0; round < 3; round++) {
      try (Ranks ranks = new Ranks(size, "direct_poll_limit=" + directPollLimit)) {
        List<Endpoint> endpoints = new ArrayList<>();
        for (int a = 0; a < size; a++) {
          for (int b = 0; b < a; b++) {
            endpoints.addAll(List.of(ranks.add(a, b), ranks.add(b, a)));
          }
        }
        for (Endpoint endpoint : endpoints) {
          Ranks.send(endpoint, endpoint.module().job().self().rank());
        }
        ranks.await(() -> IntStream.of(all).allMatch(r -> ranks.heard(r).size() == size - 1), all);
        for (int rank : all) {
          assertThat(ranks.heard(rank)).doesNotHaveDuplicates().doesNotContain((long) rank);
        }
        assertThat(endpoints)
            .allMatch(each -> each.failure() == null && each.counters().get("connections") == 1);
      }
    }
  }

  @Test
  void worksOverIpv6() throws UnavailableException {
    Prerequisites.requireHardware(
        Nic.ofThisHost().stream().anyMatch(nic -> nic.isLoopback() && !nic.subnet().isIpv4()),
        "this kernel has no IPv6 loopback");
    try (Ranks ranks = new Ranks(2, "if_include=::1/128")) {
      assertThat(ranks.routes(1)).singleElement().matches(route -> !route.nic().subnet().isIpv4());
      ranks.add(1, 0);
      Ranks.send(ranks.add(0, 1), 6);
      ranks.await(() -> ranks.heard(1).equals(List.of(6L)), 0, 1);
    }
  }

  @Test
  void listensWithinThePortRange() throws IOException, UnavailableException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      int first = taken.getLocalPort();
      try (Ranks ranks = new Ranks(2, "port_min_v4=" + first, "port_range_v4=100")) {
        assertThat(ranks.routes(0).getFirst().port()).isBetween(first + 1, first + 99);
        assertThat(ranks.routes(1))
            .allMatch(route -> route.port() >= first && route.port() < first + 100);
      }
      assertThatThrownBy(
              () -> new Ranks(2, "port_min_v4=" + first, "port_range_v4=1", "disable_family=6"))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContainingAll(
              "no port from " + first + " to " + first, "btl_tcp_port_range_v4");
    }
  }

  @Test
  void aPeerThatIsNotRunningProgressIsNotGivenUp() throws Exception {
    try (Ranks ranks = new Ranks(2, "peer_timeout=2", "sndbuf=16k", "rcvbuf=16k")) {
      Endpoint to = ranks.add(0, 1);
      ranks.add(1, 0);
      long[] sent = {0};
      long until = System.nanoTime() + 3_500_000_000L;
      ranks.await(
          () -> {
            for (Span room; (room = to.claim(Ranks.TAG, 1000)) != null; to.commit()) {
              room.putLong(0, sent[0]++);
            }
            return System.nanoTime() - until > 0;
          },
          0);
      assertThat(sent[0]).as("messages taken before back-pressure").isBetween(100L, 1000L);
      // The sender does not come back: the rest must leave without it.
      ranks.await(() -> ranks.heard(1).size() == sent[0], 1);
      assertThat(ranks.heard(1)).isEqualTo(LongStream.range(0, sent[0]).boxed().toList());
      assertThat(to.failure()).isNull();
    }
  }

  @Test
  void aPeerThatHasClosedIsReportedWithEachAddress() throws UnavailableException {
    try (Ranks ranks = new Ranks(2)) {
      Endpoint to = ranks.add(0, 1);
      ranks.module(1).close();
      to.expect();
      ranks.await(() -> to.failure() != null, 0);
      assertThat(to.failure().reason()).isEqualTo(Reason.PEER_LOST);
      assertThat(to.failure())
          .hasMessageContainingAll("rank 1 on", "over tcp", "cannot connect", "127.0.0.1 port");
    }
  }

  @Test
  void aPeerThatClosesWithoutReadingIsNotTakenForDead() throws UnavailableException {
    try (Ranks ranks = new Ranks(2)) {
      Endpoint to = ranks.add(0, 1);
      Endpoint back = ranks.add(1, 0);
      back.expect();
      ranks.await(
          () -> to.counters().get("connections") + back.counters().get("connections") == 2, 0, 1);
      Ranks.send(to, 1);
      ranks.module(1).close();
      ranks.await(() -> to.failure() != null, 0);
      assertThat(to.failure().reason()).isEqualTo(Reason.CLOSED);
    }
  }

  @Test
  void probeListsTheAddresses() throws UnavailableException {
    Parameters loopback = Parameters.defaults().with("btl_tcp_if_include", "127.0.0.0/8");
    assertThat(new TcpComponent().probe(loopback)).contains("lo 127.0.0.1/8");
  }
}
