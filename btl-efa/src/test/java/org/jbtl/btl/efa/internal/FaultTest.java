package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.btl.efa.internal.Provider.STRICT;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Refusals, errors and deadlines. Long waits are played to the module's tick on a made-up clock.
 */
class FaultTest extends OnStrictFabric {
  private static final long SECOND = 1_000_000_000;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void messagesKeepTheirOrderThroughRefusalsReorderingAndSequenceWrap() throws Exception {
    StrictFabric.set("eagain_percent", 40);
    try (Pair pair = new Pair(STRICT)) {
      int count = Frame.SEQUENCE_MASK + 1000;
      LongStream.range(0, count).forEach(pair::send);
      pair.await(() -> pair.received.size() == count);
      assertThat(pair.received).isEqualTo(LongStream.range(0, count).boxed().toList());
      assertThat(pair.count("eagain_retries")).isPositive();
      assertThat(pair.toNear.counters().get("reordered")).isPositive();
    }
  }

  @Test
  void aSenderGetsNoFurtherAheadThanTheWindow() throws Exception {
    StrictFabric.set("eagain_percent", 0);
    try (Pair pair = new Pair(STRICT, "window=16")) {
      pair.assertWorks();
      int accepted = 1;
      for (int i = 0; i < 1000; i++, pair.near.progress()) {
        accepted += pair.toFar.sendInline(Pair.TAG, Pair.memory(8)) ? 1 : 0;
      }
      assertThat(accepted).isEqualTo(16);
      pair.send(7);
      pair.await(() -> pair.received.size() == 17);
    }
  }

  @Test
  void aPeerThatTakesNothingHoldsFewLongBuffers() throws Exception {
    try (Pair pair = new Pair(Provider.STRICT_FULL)) {
      StrictFabric.set("eagain_percent", 100);
      Span message = Pair.memory(pair.near.limits().maxSend());
      int accepted = 0;
      while (pair.toFar.sendInline(Pair.TAG, message)) {
        accepted++;
      }
      assertThat(accepted * message.size()).isBetween(1L << 20, 2L << 20);
      StrictFabric.set("eagain_percent", 0);
      pair.await(() -> pair.toFar.sendInline(Pair.TAG, message));
      int sent = accepted + 1;
      pair.await(() -> pair.received.size() == sent);
    }
  }

  @Test
  void endlessRefusalMeetsTheDeadlineAndNamesThePeer() throws Exception {
    try (Pair pair = new Pair(STRICT, "retry_timeout=0.2")) {
      StrictFabric.set("eagain_percent", 100);
      BtlException failure =
          pair.outcomeOf(done -> pair.toFar.get(Pair.memory(1 << 16), expose(pair), 0, done));
      assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
      assertThat(failure)
          .hasMessageContainingAll(
              "rank 1 on " + pair.toFar.peer().host(), "efa", "FI_EAGAIN", "btl_efa_retry_timeout");
    }
  }

  @Test
  void theDefaultDeadlineSparesAPeerThatIsAliveButNotPolling() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      StrictFabric.set("eagain_percent", 100);
      pair.send(1);
      passSeconds(pair.near, 3600);
      assertThat(pair.toFar.failure()).isNull();
      StrictFabric.set("eagain_percent", 0);
      pair.await(() -> pair.received.contains(1L));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 5, DRIVER", "2, 103, PEER_LOST", "3, 113, PEER_LOST"})
  void anErrorCompletionEndsEachOperationOnceAndLeavesNoGap(long seed, int code, Reason reason)
      throws Exception {
    StrictFabric.set("seed", seed);
    try (Pair pair = new Pair(STRICT)) {
      pair.assertWorks();
      pair.received.clear();
      RemoteKey key = expose(pair);
      Span message = Pair.memory(1000);
      Span data = Pair.memory(1 << 16);
      List<BtlException> outcomes = new ArrayList<>();
      int[] started = {0, 0};
      StrictFabric.set("error_code", code);
      StrictFabric.set("error_percent", 2);
      pair.await(
          () -> {
            if (pair.toFar.failure() != null) {
              return outcomes.size() >= started[1];
            }
            started[0] += pair.toFar.sendInline(Pair.TAG, message.putLong(0, started[0])) ? 1 : 0;
            started[1] += pair.toFar.put(data, key, 0, outcomes::add) ? 1 : 0;
            return false;
          });
      assertThat(outcomes).hasSize(started[1]);
      assertThat(pair.toFar.failure().reason()).isEqualTo(reason);
      assertThat(pair.toFar.failure())
          .hasMessageContainingAll(
              "rank 1", "(" + code + ")", "provider error 15: the remote is unresponsive");
      assertThat(pair.received)
          .isEqualTo(LongStream.range(0, pair.received.size()).boxed().toList());
    }
  }

  @Test
  void anAccessThatTheDeviceRefusesFailsAlone() throws Exception {
    try (Pair pair = new Pair(STRICT, "verify_keys=0")) {
      StrictFabric.set("error_code", Fi.EINVAL);
      StrictFabric.set("error_percent", 100);
      BtlException failure =
          pair.outcomeOf(done -> pair.toFar.put(Pair.memory(1 << 16), expose(pair), 0, done));
      assertThat(failure.reason()).isEqualTo(Reason.ACCESS);
      StrictFabric.set("error_percent", 0);
      pair.assertWorks();
    }
  }

  @Test
  void anEventQueueErrorThatNoDeathExplainsFailsThePeers() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      StrictFabric.set("event_error", Fi.EACCES);
      passSeconds(pair.near, 5);
      assertThat(pair.toFar.failure().reason()).isEqualTo(Reason.DRIVER);
      assertThat(pair.toFar.failure()).hasMessageContaining("the provider reported an error");
    }
  }

  @Test
  void aKeepAliveVouchesForASilentPeerUntilItCloses() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      KeepAliveListener listener = KeepAliveListener.listen(LOOPBACK, Duration.ofSeconds(5), 2);
      pair.toFar.deadlines.watch(listener.lineTo(listener.address()));
      long now = passSeconds(pair.near, 3600);
      assertThat(pair.toFar.failure()).isNull();
      listener.close();
      assertThat(awaitFailure(pair, now).reason()).isEqualTo(Reason.CLOSED);
    }
  }

  @Test
  void aKeepAliveThatEndsWithoutAWordMeansDeath() throws Exception {
    try (Pair pair = new Pair(STRICT);
        ServerSocket process = new ServerSocket(0, 1, LOOPBACK)) {
      watch(pair, process);
      long now = passSeconds(pair.near, 2);
      process.setSoTimeout(60_000);
      process.accept().close();
      BtlException failure = awaitFailure(pair, now);
      assertThat(failure.reason()).isEqualTo(Reason.PEER_LOST);
      assertThat(failure).hasMessageContainingAll("rank 1", "process has ended");
    }
  }

  @Test
  void aHostThatNeverAnswersIsGivenUpWithinTheDeadline() throws Exception {
    // With its backlog full, a listener drops connection requests as a cut link would.
    try (Pair pair = new Pair(STRICT);
        ServerSocket host = new ServerSocket(0, 1, LOOPBACK);
        Socket _ = new Socket(LOOPBACK, host.getLocalPort());
        Socket _ = new Socket(LOOPBACK, host.getLocalPort())) {
      watch(pair, host);
      passSeconds(pair.near, 20);
      assertThat(pair.toFar.failure()).isNull();
      passSeconds(pair.near, 30);
      assertThat(pair.toFar.failure()).hasMessageContainingAll("not answer", "peer_timeout is 30");
    }
  }

  private static void watch(Pair pair, ServerSocket socket) {
    InetSocketAddress address = new InetSocketAddress(LOOPBACK, socket.getLocalPort());
    pair.toFar.deadlines.watch(
        new KeepAlive(address, Duration.ofSeconds(30), ByteBuffer.allocate(1)));
  }

  private static RemoteKey expose(Pair pair) {
    return pair.far.register(Pair.memory(1 << 16), Access.READ_WRITE).key();
  }

  /** Ticks from now until that much later, and returns the made-up time. */
  private static long passSeconds(EfaModule module, int seconds) {
    long now = System.nanoTime();
    for (int i = 0; i < 2 * seconds; i++) {
      now += SECOND / 2;
      module.tick(now);
    }
    return now;
  }

  private static BtlException awaitFailure(Pair pair, long from) throws InterruptedException {
    for (int i = 1; i < 10_000 && pair.toFar.failure() == null; i++) {
      pair.near.tick(from + i * SECOND);
      Thread.sleep(1);
    }
    return pair.toFar.failure();
  }
}
