package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.junit.jupiter.api.Test;

class TcpAddressTest {
  private static final Peer PEER = new Peer(1, "far", 1, false, false);
  private static final TcpAddress MINE =
      address(
          "near",
          "lo 127.0.0.1/8",
          "eth0 10.1.0.1/24",
          "docker0 172.17.0.1/16",
          "docker1 172.18.0.1/16");
  private static final TcpAddress THEIRS =
      address(
          "far",
          "lo 127.0.0.1/8",
          "docker0 172.17.0.1/16",
          "docker2 172.19.0.1/16",
          "docker1 172.18.0.2/16",
          "eth6 fd00::2/64",
          "wan 10.9.0.2/24",
          "eth0 10.1.0.2/24");

  @Test
  void prefersASharedSubnetAndRanksBridgesLast() throws UnavailableException {
    assertThat(names(MINE.routesTo(PEER, THEIRS)))
        .containsExactly("eth0", "wan", "docker1", "docker2", "docker0");
  }

  @Test
  void usesLoopbackOnlyWithinOneNetworkStack() throws UnavailableException {
    assertThat(names(MINE.routesTo(PEER, MINE))).startsWith("lo", "eth0");
    assertThatThrownBy(() -> MINE.routesTo(PEER, address("far", "lo 127.0.0.1/8")))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("127.0.0.1 port 7", "btl_tcp_if_include");
  }

  @Test
  void survivesEncoding() throws UnavailableException {
    assertThat(TcpAddress.decode(THEIRS.encode())).isEqualTo(THEIRS);
  }

  @Test
  void refusesAnotherVersion() {
    byte[] newer = THEIRS.encode();
    newer[3]++;
    assertThatThrownBy(() -> TcpAddress.decode(newer)).hasMessageContaining("version 2");
  }

  @Test
  void aDamagedCardIsReadOrRefused() {
    Random random = new Random(1);
    byte[] sound = THEIRS.encode();
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] damaged = Arrays.copyOf(sound, i % 4 == 0 ? random.nextInt(1, 300) : sound.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        assertThat(MINE.routesTo(PEER, TcpAddress.decode(damaged))).isNotEmpty();
      } catch (UnavailableException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 4000);
  }

  private static TcpAddress address(String stack, String... nics) {
    return new TcpAddress(stack, Nics.of(nics).stream().map(nic -> new Route(nic, 7)).toList());
  }

  private static List<String> names(List<Route> routes) {
    return routes.stream().map(route -> route.nic().name()).toList();
  }
}
