package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.xpmem.internal.copy.Pair.Result;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.Test;

/** How two ranks share the copying of one transfer. */
class CooperationTest {
  private static final int SIZE = 64 * 1024;
  private static final int HALF = SIZE / 2;

  @EachMechanism
  void theLowerRankCopiesTheFrontWhicheverBegins(String mechanism) {
    try (Pair pair = Pair.on(mechanism)) {
      for (int round = 0; round < 4; round++) {
        int initiator = round % 2;
        boolean put = round < 2;
        Span source = pair.filled(pair.pooled(SIZE));
        Span target = pair.pooled(SIZE);
        RemoteKey key = pair.register(1 - initiator, put ? target : source).key();
        Result result = pair.start(initiator, put, put ? source : target, key);

        byte[] ownHalf = Pair.bytes(source);
        Arrays.fill(ownHalf, (1 - initiator) * HALF, (2 - initiator) * HALF, (byte) 0);
        assertThat(Pair.bytes(target)).isEqualTo(ownHalf);
        pair.ranks[1 - initiator].progress();
        assertThat(Pair.bytes(target)).isEqualTo(Pair.bytes(source));
        assertThat(pair.finish(result, initiator)).isNull();
      }
      assertThat(pair.count(0, "helped_bytes")).isEqualTo(2 * HALF);
      assertThat(pair.count(1, "helped_bytes")).isEqualTo(2 * HALF);
    }
  }

  @Test
  void aProgressCallCopiesLittleAndTheHelperMayLeave() {
    try (Pair pair = new Pair("copy_chunk_size=4k")) {
      Span source = pair.filled(pair.pooled(SIZE));
      Span target = pair.pooled(SIZE);
      Result get = pair.start(0, false, target, pair.register(1, source).key());
      pair.ranks[0].progress();
      pair.ranks[1].progress();
      assertThat(pair.count(0, "mapped_bytes")).isEqualTo(8192);
      assertThat(pair.count(1, "helped_bytes")).isBetween(4096L, 8192L);
      assertThat(pair.finish(get, 0)).isNull();
      assertThat(Pair.bytes(target)).isEqualTo(Pair.bytes(source));
    }
  }

  @Test
  void requestsThatAreReadLateCopyNothingAndNeverFillTheRing() {
    try (Pair pair = new Pair("ring_size=1k")) {
      Span target = pair.pooled(SIZE);
      RemoteKey key = pair.register(1, pair.filled(pair.pooled(SIZE))).key();
      for (int i = 0; i < 100; i++) {
        assertThat(pair.finish(pair.start(0, false, target, key), 0)).isNull();
      }
      pair.ranks[1].onMessage(1, (from, message) -> {});
      assertThat(pair.from(0).sendInline(1, pair.pooled(200))).isTrue();
      byte[] reused = Pair.bytes(pair.filled(target));
      pair.ranks[1].progress();
      assertThat(Pair.bytes(target)).isEqualTo(reused);
      assertThat(pair.finish(pair.start(0, false, target, key), 1, 0)).isNull();
      assertThat(pair.count(1, "helped_bytes")).isEqualTo(HALF);
    }
  }

  @Test
  void aHelperTouchesNothingOnceTheInitiatorHasGivenUp() {
    try (Pair pair = new Pair("copy_chunk_size=4k")) {
      Span target = pair.pooled(SIZE);
      RemoteKey key = pair.register(1, pair.filled(pair.pooled(SIZE))).key();
      Result get = pair.start(0, false, target, key);
      pair.ranks[1].progress();
      pair.from(0).module().removePeer(pair.from(0));
      assertThat(pair.finish(get, 0).reason()).isEqualTo(BtlException.Reason.CLOSED);
      byte[] atCompletion = Pair.bytes(target);
      pair.ranks[1].progress();
      assertThat(Pair.bytes(target)).isEqualTo(atCompletion);
    }
  }

  @Test
  void aMalformedRequestFailsThePeer() {
    try (Pair pair = new Pair()) {
      CopyEndpoint link = (CopyEndpoint) pair.from(0);
      Raw.putLong(link.claimRequest() + HelpRequest.LENGTH, -1);
      link.publishRequest();
      pair.ranks[1].progress();
      assertThat(pair.from(1).failure().reason()).isEqualTo(BtlException.Reason.PROTOCOL);
    }
  }

  /** Both ranks transfer at once on their own threads; every byte must be copied exactly once. */
  @EachMechanism
  void racingRanksNeitherSkipNorRepeatAChunk(String mechanism) {
    try (Pair pair =
        Pair.on(mechanism, "copy_chunk_size=4k", "help_size=128", "mapped_help_size=128")) {
      RemoteKey[] keys = {
        pair.register(0, pair.pooled(SIZE)).key(), pair.register(1, pair.pooled(SIZE)).key()
      };
      AtomicInteger running = new AtomicInteger(2);
      CompletableFuture<Long> other =
          CompletableFuture.supplyAsync(() -> race(pair, 1, keys[0], running));
      long total = race(pair, 0, keys[1], running) + other.join();
      assertThat(pair.count(0, mechanism + "_bytes") + pair.count(1, mechanism + "_bytes"))
          .isEqualTo(total);
    }
  }

  private static long race(Pair pair, int rank, RemoteKey key, AtomicInteger running) {
    Random random = new Random(rank);
    Span noise = pair.filled(pair.pooled(2 * SIZE));
    Span echo = pair.pooled(SIZE);
    long total = 0;
    try {
      for (int round = 0; round < 1500; round++) {
        int length = 1 + random.nextInt(SIZE >> random.nextInt(8));
        Span sent = new Span().wrap(noise, random.nextInt(SIZE), length);
        Span fetched = new Span().wrap(echo, 0, length);
        assertThat(pair.finish(pair.start(rank, true, sent, key), rank)).isNull();
        assertThat(pair.finish(pair.start(rank, false, fetched, key), rank)).isNull();
        assertThat(fetched.segment().mismatch(sent.segment())).isEqualTo(-1);
        total += 2L * length;
      }
    } finally {
      running.decrementAndGet();
    }
    pair.ranks[rank].await(() -> running.get() == 0);
    return total;
  }

  @EachMechanism
  void aSharedTransferAllocatesNothing(String mechanism) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Pair pair = Pair.on(mechanism)) {
      Span source = pair.pooled(HALF);
      Span target = pair.pooled(HALF);
      BtlModule owner = pair.from(1).module();
      Registration registration = new Registration();
      Result result = new Result();
      int[] both = {1, 0};
      int rounds = 5000;
      long before = 0;
      for (int round = -rounds; round < rounds; round++) {
        before = round == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
        result.done = false;
        pair.from(0)
            .get(target, owner.register(source, Access.READ, registration).key(), 0, result);
        pair.finish(result, both);
        registration.close();
      }
      assertThat((threads.getCurrentThreadAllocatedBytes() - before) / rounds).isZero();
      assertThat(pair.count(1, "helped_bytes")).isEqualTo((long) rounds * HALF);
    }
  }
}
