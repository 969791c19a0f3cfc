package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jbtl.btl.BtlException.Reason.ACCESS;
import static org.jbtl.btl.BtlException.Reason.CLOSED;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.xpmem.internal.XpmemComponent;
import org.jbtl.btl.xpmem.internal.copy.Pair.Result;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/** Which path a transfer takes, and what the initiator refuses by itself. */
class SingleCopyTest {
  private static final int SIZE = 300_001;

  @EachMechanism
  void transfersCompleteWhileTheTargetIsAway(String mechanism) {
    try (Pair pair = Pair.on(mechanism, "copy_chunk_size=16k", "max_rdma_size=100k")) {
      long total = 0;
      for (int size : new int[] {1, 4097, 8192, 32 * 1024, SIZE}) {
        pair.exchange(pair.pooled(size), pair.pooled(size), 0);
        pair.exchange(pair.unpooled(size), pair.pooled(size), 0);
        total += 4L * size;
      }
      assertThat(pair.count(0, mechanism + "_bytes")).isEqualTo(total);
      assertThat(pair.count(0, "messages_sent")).isZero();
    }
  }

  @Test
  void eachSideUsesTheBestMechanismForTheOthersMemory() {
    try (Pair pair = new Pair()) {
      pair.exchange(pair.unpooled(SIZE), pair.pooled(SIZE), 1, 0);
      assertThat(pair.count(0, "mapped_bytes") + pair.count(1, "cma_bytes")).isEqualTo(2 * SIZE);
      assertThat(pair.count(1, "helped_bytes")).isPositive().isEqualTo(pair.count(1, "cma_bytes"));
      pair.exchange(pair.pooled(SIZE), pair.unpooled(SIZE), 1, 0);
      assertThat(pair.count(0, "cma_bytes") + pair.count(1, "mapped_bytes")).isEqualTo(2 * SIZE);
    }
  }

  @Test
  void aHeapArrayTakesOneCopyToPoolMemoryAndMessagesToOtherMemory() {
    try (Pair pair = new Pair()) {
      Span array = Span.of(new double[SIZE / 8]);
      pair.exchange(array, pair.pooled(array.size()), 0);
      assertThat(pair.count(0, "mapped_bytes")).isEqualTo(2 * array.size());
      pair.exchange(array, pair.unpooled(array.size()), 0, 1);
      assertThat(pair.count(0, "single_copy_fallbacks")).isEqualTo(2);
      assertThat(pair.count(0, "cma_bytes")).isZero();
    }
  }

  @Test
  void thresholdsFollowTheKindOfMemory() {
    try (Pair auto = new Pair();
        Pair mapped = Pair.on("mapped");
        Pair none = Pair.on("none")) {
      Span pooled = auto.pooled(SIZE);
      Span unpooled = auto.unpooled(SIZE);
      assertThat(auto.from(0).rmaThreshold(pooled)).isEqualTo(64 << 10);
      assertThat(auto.from(0).rmaThreshold(unpooled))
          .isEqualTo(auto.from(0).module().limits().rmaThreshold());
      assertThat(auto.from(0).rmaThreshold(Span.of(new byte[SIZE]))).isEqualTo(Long.MAX_VALUE);
      assertThat(mapped.from(0).rmaThreshold(unpooled)).isEqualTo(Long.MAX_VALUE);
      assertThat(none.from(0).rmaThreshold(pooled)).isEqualTo(Long.MAX_VALUE);
    }
  }

  @EachMechanism
  void aKeyThatOverstatesItselfIsRefused(String mechanism) {
    try (Pair pair = Pair.on(mechanism)) {
      Span target = pair.pooled(64);
      Span source = pair.filled(pair.pooled(64));
      RemoteKey half = pair.register(1, new Span().wrap(target, 0, 32)).key();
      RemoteKey readOnly = pair.from(1).module().register(target, Access.READ).key();
      RemoteKey good = pair.register(1, target).key();
      Registration closed = pair.register(1, target);
      RemoteKey revoked = new RemoteKey().set(closed.key());
      closed.close();
      pair.register(1, target); // takes the slot over
      RemoteKey[] bad = {
        revoked,
        altered(half, 16, 64),
        altered(readOnly, 4, 3),
        altered(good, 8, 12345),
        altered(good, 0, -1),
        altered(good, 0, Directory.KEY_SLOTS)
      };
      for (RemoteKey key : bad) {
        assertThat(pair.finish(pair.start(0, true, source, key), 0).reason()).isEqualTo(ACCESS);
      }
      assertThat(Pair.bytes(target)).containsOnly(0);
      pair.exchange(source, target, 0);
    }
  }

  @EachMechanism
  void revokingAKeyStopsATransferThatIsUnderWay(String mechanism) {
    try (Pair pair = Pair.on(mechanism, "copy_chunk_size=4k")) {
      Span target = pair.pooled(SIZE);
      Registration registration = pair.register(1, target);
      Result put = pair.start(0, true, pair.filled(pair.pooled(SIZE)), registration.key());
      pair.ranks[1].progress();
      registration.close();
      byte[] atRevocation = Pair.bytes(target);
      assertThat(pair.finish(put, 1, 0).reason()).isEqualTo(ACCESS);
      assertThat(Pair.bytes(target)).isEqualTo(atRevocation);
      pair.exchange(pair.pooled(SIZE), target, 0, 1);
    }
  }

  @EachMechanism
  void aClosedPeerIsAnError(String mechanism) {
    try (Pair pair = Pair.on(mechanism)) {
      RemoteKey key = new RemoteKey().set(pair.register(1, pair.pooled(SIZE)).key());
      pair.ranks[1].close();
      assertThat(pair.finish(pair.start(0, false, pair.pooled(SIZE), key), 0).reason())
          .isEqualTo(CLOSED);
    }
  }

  @EachMechanism
  void memoryIsFreedOnlyOnceItsKeyIsRevoked(String mechanism) {
    try (Pair pair = Pair.on(mechanism)) {
      Arena arena = Arena.ofConfined();
      Span memory = Span.of(SharedPool.allocate(SIZE, arena));
      Registration registration = pair.register(1, memory);
      RemoteKey revoked = new RemoteKey().set(registration.key());
      assertThatIllegalStateException().isThrownBy(arena::close);
      registration.close();
      arena.close();

      RemoteKey good = pair.register(1, pair.pooled(SIZE)).key();
      assertThat(pair.finish(pair.start(0, false, memory, good), 1, 0).reason()).isEqualTo(ACCESS);
      assertThat(pair.finish(pair.start(0, true, pair.pooled(8), revoked), 0).reason())
          .isEqualTo(ACCESS);
    }
  }

  @Test
  void atomicsOnPoolMemoryNeedNoTarget() {
    try (Pair pair = new Pair()) {
      Span words = pair.pooled(16).putLong(0, 40).putInt(8, -1);
      RemoteKey key = pair.register(1, words).key();
      Span fetched = Span.of(new long[1]);
      Result add = new Result();
      pair.from(0)
          .newTransfer()
          .addLocal(fetched)
          .addRemote(key, 0, 8)
          .atomic(AtomicOperation.FETCH_ADD, 2, 0, add);
      assertThat(pair.finish(add, 0)).isNull();
      assertThat(new long[] {fetched.getLong(0), words.getLong(0)}).containsExactly(40, 42);
    }
  }

  @Test
  void registrationsPastTheSharedTableTravelInMessages() {
    try (Pair pair = new Pair()) {
      Span word = pair.pooled(8);
      for (int i = 0; i < Directory.KEY_SLOTS; i++) {
        assertThat(pair.register(1, word).key().isExposed()).isTrue();
      }
      pair.exchange(Span.of(new byte[100]), pair.pooled(100), 0, 1);
      assertThat(pair.count(0, "mapped_bytes")).isZero();
    }
  }

  @Test
  void memfdServesWhereThereIsNoSharedMemoryDirectory() {
    try (Pair pair = new Pair("backing_directory=/nonexistent")) {
      pair.exchange(pair.pooled(SIZE), pair.pooled(SIZE), 1, 0);
      pair.exchange(Span.of(new byte[SIZE]), Span.of(new byte[SIZE]), 1, 0);
      assertThat(pair.count(1, "helped_bytes")).isPositive();
    }
  }

  @Test
  void theProbeNamesEachMechanism() throws Exception {
    assertThat(String.join("\n", new XpmemComponent().probe(Pair.parameters("single_copy=cma"))))
        .contains(
            "mapped pool memory: works, but btl_xpmem_single_copy excludes it",
            "XPMEM: unavailable: cannot load /nonexistent/libxpmem.so",
            "CMA: works\n",
            "pipelined copy: works");
  }

  @Test
  void shortMessagesNeverLoadJna() throws Exception {
    assertThat(Pair.runAlone(ShortMessages.class, "-XX:TieredStopAtLevel=1", "-verbose:class"))
        .contains(SingleCopy.class.getName())
        .doesNotContain("com.sun.jna");
  }

  static final class ShortMessages {
    public static void main(String[] args) {
      try (Pair pair = new Pair()) {
        Span direct = Span.of(ByteBuffer.allocateDirect(64));
        Result heard = new Result();
        pair.ranks[1].onMessage(1, (from, message) -> heard.done = true);
        if (direct.size() < pair.from(0).rmaThreshold(direct)) {
          pair.from(0).sendInline(1, direct);
        }
        pair.finish(heard, 1);
      }
    }
  }

  /** Returns the key with four of its bytes on the wire replaced. */
  private static RemoteKey altered(RemoteKey key, int offset, int value) {
    Span wire = Span.of(new byte[RemoteKey.BYTES]);
    key.writeTo(wire, 0);
    return new RemoteKey().readFrom(wire.putInt(offset, value), 0);
  }
}
