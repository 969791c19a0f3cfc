package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest {
  @Test
  void callersWithoutTheSecretAreDroppedAndTheJobGoesOn() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Endpoint to = ranks.add(0, 1);
      Endpoint back = ranks.add(1, 0);
      Route route = ranks.routes(1).getFirst();
      Credentials genuine = credentials(ranks, 0);
      Random random = new Random(3);
      int callers = 400;
      byte[] earlier = new byte[Wire.HELLO_BYTES];
      for (int i = 0; i < callers; i++) {
        try (HandCaller caller = new HandCaller(route)) {
          byte[] sound = caller.hello(genuine, 1, Wire.SENTINEL);
          byte[] bytes = sound.clone();
          switch (i % 5) {
            case 0 -> {
              bytes = new byte[Wire.HELLO_BYTES + random.nextInt(9000)];
              random.nextBytes(bytes);
            }
            case 1 ->
                bytes =
                    caller.hello(new Credentials(genuine.job, 0, new byte[32]), 1, Wire.SENTINEL);
            case 2 -> bytes = earlier;
            default -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
          }
          assertThat(caller.say(bytes)).as("caller %d", i).isEqualTo(-1);
          earlier = sound;
        }
        if (i >= callers / 2) { // the first half comes before the ranks are connected
          Ranks.send(to, i);
        }
      }
      ranks.await(() -> ranks.module(1).counters().get("callers_dropped") >= callers, 0, 1);
      ranks.await(() -> ranks.heard(1).size() == callers / 2, 0, 1);
      assertThat(back.failure()).isNull();
    }
  }

  @Test
  void silentCallersAreDroppedAndCannotKeepAPeerOut() throws Exception {
    List<HandCaller> silent = new ArrayList<>();
    try (Ranks ranks = new Ranks(2, "auth_timeout=1")) {
      ranks.add(1, 0);
      for (int i = 0; i < 300; i++) {
        silent.add(new HandCaller(ranks.routes(1).getFirst()));
      }
      Ranks.send(ranks.add(0, 1), 1);
      ranks.await(() -> ranks.heard(1).size() == 1, 0, 1);
      for (HandCaller caller : silent) {
        assertThat(caller.say(new byte[0])).isEqualTo(-1);
      }
    } finally {
      silent.forEach(caller -> Sockets.close(caller.socket));
    }
  }

  @Test
  void triesOtherAddressesAfterOneThatIsClosedWrongOrSilent() throws Exception {
    try (Ranks ranks = new Ranks(3);
        Ranks otherJob = new Ranks(2);
        ServerSocket silent = listener(ranks)) {
      Route real = ranks.routes(1).getFirst();
      Route closed = ranks.routes(2).getFirst();
      ranks.module(2).close();
      ranks.add(1, 0);
      otherJob.add(1, 0);
      Ranks.send(
          ranks.add(
              0, 1, List.of(closed, otherJob.routes(1).getFirst(), routeTo(ranks, silent), real)),
          1);
      ranks.await(() -> ranks.heard(1).size() == 1, 0, 1);
      assertThat(otherJob.module(1).progress()).isZero();
    }
  }

  @Test
  void aListenerWithoutTheSecretLearnsNothing() throws Exception {
    try (Ranks ranks = new Ranks(2);
        ServerSocket impostor = listener(ranks)) {
      Endpoint to = ranks.add(0, 1, List.of(routeTo(ranks, impostor)));
      Ranks.send(to, 1);
      try (Socket call = impostor.accept()) {
        byte[] hello = greet(call, ranks, 1);
        assertThat(text(hello))
            .doesNotContain(text(ranks.module(0).job().secret()).substring(0, 8));
        // Its best try is to send the caller's own proof back.
        call.getOutputStream().write(Wire.ACCEPT);
        call.getOutputStream().write(hello, hello.length - Wire.PROOF_BYTES, Wire.PROOF_BYTES);
        assertThat(call.getInputStream().readAllBytes()).isEmpty();
      }
      ranks.await(() -> to.failure() != null, 0);
      assertThat(to.failure()).hasMessageContaining("does not know the job's secret");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theLowerRanksCallStandsWhenBothHaveSaidHello(int rank) throws Exception {
    int peer = 1 - rank;
    try (Ranks ranks = new Ranks(2);
        ServerSocket peersListener = listener(ranks)) {
      ranks.add(rank, peer, List.of(routeTo(ranks, peersListener))).expect();
      try (Socket call = peersListener.accept()) {
        greet(call, ranks, peer);
        try (HandCaller caller = new HandCaller(ranks.routes(rank).getFirst())) {
          assertThat(caller.say(caller.hello(credentials(ranks, peer), rank, Wire.SENTINEL)))
              .isEqualTo(rank < peer ? Wire.YIELD : Wire.ACCEPT);
        }
      }
    }
  }

  @Test
  void callsAgainWhenAPeerFallsSilentInMidHandshake() throws Exception {
    try (Ranks ranks = new Ranks(2, "peer_timeout=2");
        ServerSocket stopped = listener(ranks)) {
      Endpoint to = ranks.add(0, 1, List.of(routeTo(ranks, stopped)));
      to.expect();
      try (Socket first = stopped.accept()) {
        greet(first, ranks, 1);
        try (Socket second = stopped.accept()) {
          long until = System.nanoTime() + 2_500_000_000L;
          ranks.await(() -> System.nanoTime() - until > 0, 0);
          assertThat(to.failure()).isNull();
          assertThat(greet(second, ranks, 1)).hasSize(Wire.HELLO_BYTES);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBadFrameFailsOnlyThatPeer(boolean oversized) throws Exception {
    try (Ranks ranks = new Ranks(3)) {
      Endpoint bad = ranks.add(0, 1);
      Endpoint good = ranks.add(0, 2);
      try (HandCaller sentinel = admitted(ranks, Wire.SENTINEL);
          HandCaller data = admitted(ranks, Wire.DATA)) {
        ByteBuffer frames = ByteBuffer.allocate(24).order(ByteOrder.nativeOrder());
        frames.putLong(Wire.frame(Ranks.TAG, 8)).putLong(1);
        frames.putLong(oversized ? Wire.frame(Ranks.TAG, Integer.MAX_VALUE) : 42);
        data.socket.getOutputStream().write(frames.array());
        ranks.await(() -> bad.failure() != null, 0);
        assertThat(sentinel.say(new byte[0])).isEqualTo(-1);
      }
      assertThat(bad.failure().reason()).isEqualTo(Reason.PROTOCOL);
      assertThat(bad.failure()).hasMessageContaining(oversized ? "2147483647 bytes" : "0x2a");
      Ranks.send(ranks.add(2, 0), 2);
      ranks.await(() -> ranks.heard(0).equals(List.of(1L, 2L)), 0, 2);
      assertThat(good.failure()).isNull();
    }
  }

  private static HandCaller admitted(Ranks ranks, byte role) throws Exception {
    HandCaller caller = new HandCaller(ranks.routes(0).getFirst());
    assertThat(caller.say(caller.hello(credentials(ranks, 1), 0, role))).isEqualTo(Wire.ACCEPT);
    return caller;
  }

  /** Greets a caller in a rank's name, and returns its hello. */
  private static byte[] greet(Socket call, Ranks ranks, int rank) throws IOException {
    ByteBuffer greeting = ByteBuffer.allocate(Wire.GREETING_BYTES);
    greeting
        .putInt(Wire.MAGIC)
        .putInt(Wire.VERSION)
        .putLong(ranks.module(0).job().id())
        .putInt(rank);
    call.setSoTimeout(60_000);
    call.getOutputStream().write(greeting.array());
    return call.getInputStream().readNBytes(Wire.HELLO_BYTES);
  }

  private static ServerSocket listener(Ranks ranks) throws IOException, UnavailableException {
    ServerSocket listener = new ServerSocket(0, 8, ranks.routes(0).getFirst().nic().address());
    listener.setSoTimeout(60_000);
    return listener;
  }

  private static Route routeTo(Ranks ranks, ServerSocket listener) throws UnavailableException {
    return new Route(ranks.routes(0).getFirst().nic(), listener.getLocalPort());
  }

  private static Credentials credentials(Ranks ranks, int rank) {
    Job job = ranks.module(rank).job();
    return new Credentials(job.id(), rank, job.secret());
  }

  private static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
