package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.btl.efa.internal.Pair.bytesOf;
import static org.jbtl.btl.efa.internal.Provider.STRICT;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which way puts and gets go. The contract suite checks that every way is correct. */
class NativeRmaTest extends OnStrictFabric {
  private static final int SIZE = 1 << 20;

  private final Span source = Pair.randomMemory(SIZE, 1);
  private final Span window = Pair.memory(SIZE);

  @ParameterizedTest
  @CsvSource({"RXM_1, 1", "SHM_1, 1", "STRICT, 6"})
  void vectorsTakeAsFewOperationsAsTheProviderAllows(Provider provider, int operations)
      throws Exception {
    try (Pair pair = new Pair(provider)) {
      RemoteKey key = expose(pair).key();
      Transfer put = pair.toFar.newTransfer();
      for (int i = 0; i < 4; i++) {
        put.addLocal(source, i * 30_000L, 30_000);
      }
      for (int i = 0; i < 3; i++) {
        put.addRemote(key, i * 40_000L, 40_000);
      }
      pair.succeed(put::put);
      assertThat(bytesOf(slice(window, 120_000))).isEqualTo(bytesOf(slice(source, 120_000)));
      assertThat(pair.count("rma_operations")).isEqualTo(operations);
      assertThat(pair.count("key_lookups")).isOne();
    }
  }

  @Test
  void splitsAtTheProvidersLimit() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      assertThat(pair.near.limits().maxSend()).isEqualTo(8192 - Frame.HEADER_BYTES);
      roundTrip(pair);
      assertThat(pair.count("rma_operations")).isEqualTo(2 * SIZE / (256 << 10));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"RXM_1", "SHM_1", "STRICT"})
  void injectsShortPutsAndCarriesDataThatFits(Provider provider) throws Exception {
    try (Pair pair = new Pair(provider, "verify_keys=0")) {
      List<Long> heard = new ArrayList<>();
      pair.far.onRemoteData(
          (_, data) -> {
            assertThat(window.getLong(0)).isEqualTo(source.getLong(0));
            heard.add(data);
          });
      RemoteKey key = expose(pair).key();
      List<Long> values = List.of(0L, (1L << 31) - 1, 1L << 31, (1L << 62) - 1, -1L);
      for (long data : values) {
        window.putLong(0, 0);
        Transfer put = pair.toFar.newTransfer().addLocal(source, 0, 8).addRemote(key, 0, 8);
        pair.succeed(put.withData(data)::put);
        pair.await(() -> heard.contains(data));
      }
      assertThat(heard).isEqualTo(values);
      assertThat(pair.count("rma_injects")).isEqualTo(values.size());
      assertThat(pair.count("rma_with_data")).isEqualTo(provider == STRICT ? 2 : 4);
      assertThat(pair.count("key_lookups")).isZero();
    }
  }

  @Test
  void onlyAnUnconfirmedPutMayCompleteBeforeItIsDelivered() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      RemoteKey key = expose(pair).key();
      for (int length : new int[] {8, 100_000, SIZE}) {
        pair.succeed(put(pair, key, length).withData(1)::put);
      }
      assertThat(StrictFabric.get("unconfirmed_writes")).isZero();
      pair.succeed(put(pair, key, 100_000).withDataUnconfirmed(2)::put);
      assertThat(StrictFabric.get("unconfirmed_writes")).isOne();
    }
  }

  @Test
  void overTcpTheLastOfSeveralWritesAnnouncesThemAll() throws Exception {
    try (Pair pair = new Pair(Provider.RXM_1, "verify_keys=0", "max_rdma_size=256k")) {
      List<byte[]> seen = new ArrayList<>();
      pair.far.onRemoteData((_, _) -> seen.add(bytesOf(window)));
      pair.succeed(put(pair, expose(pair).key(), SIZE).withDataUnconfirmed(1)::put);
      pair.await(() -> !seen.isEmpty());
      assertThat(seen).singleElement().isEqualTo(bytesOf(source));
      assertThat(pair.count("rma_operations")).isEqualTo(4);
      assertThat(pair.count("rma_with_data")).isOne();
    }
  }

  private Transfer put(Pair pair, RemoteKey key, int length) {
    return pair.toFar.newTransfer().addLocal(source, 0, length).addRemote(key, 0, length);
  }

  @Test
  void aShortPutFromSeveralRangesIsInjectedAsOne() throws Exception {
    try (Pair pair = new Pair(Provider.STRICT_FULL)) {
      RemoteKey key = new RemoteKey().set(expose(pair).key()).trust();
      pair.succeed(
          pair.toFar
                  .newTransfer()
                  .addLocal(source, 0, 8)
                  .addLocal(Span.of(new long[] {7}))
                  .addRemote(key, 0, 16)
              ::put);
      assertThat(List.of(window.getLong(0), window.getLong(8)))
          .containsExactly(source.getLong(0), 7L);
      assertThat(pair.count("rma_injects")).isOne();
      assertThat(pair.count("key_lookups")).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"RXM_1, 4", "RXM_1, 8", "SHM_1, 8", "STRICT_FULL, 4", "STRICT_FULL, 8"})
  void atomicsAreTheProvidersOwn(Provider provider, int width) throws Exception {
    try (Pair pair = new Pair(provider)) {
      RemoteKey key = new RemoteKey().set(expose(pair).key()).trust();
      long[] fetched = new long[1];
      List<Long> seen = new ArrayList<>();
      for (AtomicOperation what :
          List.of(
              AtomicOperation.SWAP,
              AtomicOperation.FETCH_ADD,
              AtomicOperation.COMPARE_AND_SWAP,
              AtomicOperation.COMPARE_AND_SWAP)) {
        pair.succeed(
            done ->
                pair.toFar
                    .newTransfer()
                    .addLocal(Span.of(fetched), 0, width)
                    .addRemote(key, 8, width)
                    .atomic(what, seen.size() + 5L, 11, done));
        seen.add(fetched[0]);
      }
      assertThat(seen).containsExactly(0L, 5L, 11L, 7L);
      assertThat(window.getLong(8)).isEqualTo(7);
      assertThat(pair.count("native_atomic")).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 2"})
  void memoryOfTheGlobalScopeIsCachedOnlyIfItIsSaidToLast(int said, int hits) throws Exception {
    try (Pair pair = new Pair(STRICT, "mr_cache_global=" + said)) {
      RemoteKey key = expose(pair).key();
      Span fromC = Span.of(MemorySegment.ofAddress(source.address()).reinterpret(SIZE));
      for (int i = 0; i < 3; i++) {
        pair.succeed(done -> pair.toFar.put(fromC, key, 0, done));
      }
      assertThat(pair.count("rcache_hits")).isEqualTo(hits);
    }
  }

  @Test
  void aRevokedKeyIsRefusedAlthoughItsRegistrationIsCached() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      Registration registration = expose(pair);
      RemoteKey stale = new RemoteKey().set(registration.key());
      registration.close();
      assertThat(expose(pair).key().handle()).isEqualTo(stale.handle());
      assertThat(pair.outcomeOf(done -> pair.toFar.put(source, stale, 0, done)).reason())
          .isEqualTo(BtlException.Reason.ACCESS);
      assertThat(bytesOf(window)).containsOnly(0);
      pair.assertWorks();
    }
  }

  @Test
  void aKeyIsLookedUpUnlessItsMessageVouchesForIt() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      RemoteKey key = expose(pair).key();
      getFromHandler(pair, key);
      assertThat(pair.count("key_lookups")).isZero();
      expose(pair).close();
      getFromHandler(pair, key);
      assertThat(pair.count("key_lookups")).isOne();
      assertThat(pair.count("native_get")).isEqualTo(2);
    }
  }

  @Test
  void usesMessagesWhenToldTo() throws Exception {
    try (Pair pair = new Pair(STRICT, "use_device_rdma=0")) {
      assertThat(pair.near.has(Capability.PUT) || pair.near.has(Capability.GET)).isFalse();
      roundTrip(pair);
      assertThat(pair.count("rma_operations")).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"2, 0, 0", "0, 2, 0", "2, 1, 1", "1, 2, 1"})
  void usesMessagesWhereEitherSideLacksTheOperation(int near, int far, int nativeGets)
      throws Exception {
    StrictFabric.set("rma", near);
    try (Pair pair = new Pair(Pair.parameters(STRICT), () -> StrictFabric.set("rma", far))) {
      roundTrip(pair);
      assertThat(pair.count("native_put")).isZero();
      assertThat(pair.count("native_get")).isEqualTo(nativeGets);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 2, 1", "0, 0, 3"})
  void cachesRegistrationsUnlessToldNotTo(int enabled, int hits, int misses) throws Exception {
    try (Pair pair = new Pair(STRICT, "mr_cache_enable=" + enabled)) {
      RemoteKey key = expose(pair).key();
      for (int i = 0; i < 3; i++) {
        pair.succeed(done -> pair.toFar.put(source, key, 0, done));
      }
      assertThat(pair.count("rcache_hits")).isEqualTo(hits);
      assertThat(pair.count("rcache_misses")).isEqualTo(misses);
    }
  }

  @Test
  void copiesWhatCannotBeRegistered() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      RemoteKey key = expose(pair).key();
      StrictFabric.set("refuse_percent", 100);
      assertThat(expose(pair).key().isExposed()).isTrue(); // from the cache
      pair.succeed(done -> pair.toFar.put(source, key, 0, done));
      assertThat(bytesOf(window)).isEqualTo(bytesOf(source));
      sendBody(pair);
      assertThat(pair.count("rma_operations") + pair.count("sent_in_place")).isZero();

      StrictFabric.set("refuse_percent", 0);
      sendBody(pair);
      assertThat(pair.count("sent_in_place")).isOne();
    }
  }

  @Test
  void steadyPutsAndGetsAllocateNothing() throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Pair pair = new Pair(STRICT)) {
      RemoteKey key = expose(pair).key();
      Span local = slice(source, 16 << 10);
      int[] pending = {0};
      Completion done = failure -> pending[0] -= failure == null ? 1 : 0;
      BooleanSupplier settled = () -> pending[0] == 0;
      long least = Long.MAX_VALUE;
      for (int round = 0; round < 500 && least > 0; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 20; i++) {
          pending[0] = 2;
          pair.toFar.put(local, key, 0, done);
          pair.toFar.get(local, key, 0, done);
          pair.await(settled);
        }
        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      }
      assertThat(least).isZero();
      assertThat(pair.count("rma_operations")).isPositive();
    }
  }

  private Registration expose(Pair pair) {
    return pair.far.register(window, Access.READ_WRITE);
  }

  private void roundTrip(Pair pair) {
    RemoteKey key = expose(pair).key();
    Span back = Pair.memory(SIZE);
    pair.succeed(done -> pair.toFar.put(source, key, 0, done));
    pair.succeed(done -> pair.toFar.get(back, key, 0, done));
    assertThat(bytesOf(back)).isEqualTo(bytesOf(source));
  }

  private void getFromHandler(Pair pair, RemoteKey key) {
    pair.succeed(
        done -> {
          pair.near.onMessage(Pair.TAG, (from, _) -> from.get(source, key, 0, done));
          pair.await(() -> pair.toNear.sendInline(Pair.TAG, new Span()));
        });
  }

  private void sendBody(Pair pair) {
    pair.received.clear();
    Convertor body = new Convertor().prepare(slice(source, 8000));
    pair.succeed(done -> pair.toFar.send(Pair.TAG, pair.near.prepareSource(body, 0, 8000), done));
    pair.await(() -> pair.received.contains(source.getLong(0)));
  }

  private static Span slice(Span whole, int length) {
    return new Span().wrap(whole, 0, length);
  }
}
