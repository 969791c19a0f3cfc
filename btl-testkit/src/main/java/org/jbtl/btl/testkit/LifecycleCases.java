package org.jbtl.btl.testkit;

import static org.jbtl.btl.AtomicOperation.FETCH_ADD;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.testkit.Case.Needs;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Remote.Window;
import org.jbtl.btl.testkit.Traffic.Way;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/** Joining, removing peers and closing. */
final class LifecycleCases {
  private static final int TAG = 7;

  /** A close that took longer may have given up on accepted sends. */
  private static final long PATIENT_CLOSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1900);

  private LifecycleCases() {}

  static List<Case> all() {
    return List.of(
        new Case(
            "closing finds nothing leaked, and is final", Needs.LAST_USE, LifecycleCases::close),
        new Case("closing completes pending work once", Needs.LAST_USE, LifecycleCases::closeBusy),
        new Case("accepted sends outlive a close", Needs.PAIR, LifecycleCases::closeAfterSends),
        new Case("removing a peer ends its operations", Needs.LAST_USE, LifecycleCases::remove),
        new Case("every rank reaches every other", Needs.CROWD, LifecycleCases::crowd),
        new Case(
            "no descriptor, mapping or thread is left", Needs.PROCESSES, LifecycleCases::clean));
  }

  private static void close(Rank rank) {
    Traffic.assertWorks(rank);
    rank.quietBarrier();
    rank.leave();
    rank.module.close();
    assertThrows(IllegalStateException.class, rank.module::progress);
    assertThrows(IllegalStateException.class, () -> rank.module.allocate(1));
    assertClosed(assertThrows(BtlException.class, () -> rank.peer.claim(TAG, 1)));
  }

  private static void closeBusy(Rank rank) {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.DIRECT, rank.longLength(), Route.MESSAGES);
    Traffic traffic = new Traffic(rank, number -> rank.limits.inline());
    rank.quietBarrier();
    rank.expectLoss();
    remote.get(rank.allocate(Memory.DIRECT, rank.longLength()), window.key(), 0);
    remote.put(rank.allocate(Memory.BYTES, rank.longLength()), window.key(), 0);
    for (int i = 0; i < 20; i++) {
      traffic.trySend(Way.FRAGMENT);
    }
    rank.quietBarrier();
    rank.leave();
    assertEquals(0, remote.outcomes.pending() + traffic.outcomes.pending(), "never completed");
  }

  private static void closeAfterSends(Rank rank) {
    Traffic traffic = new Traffic(rank, number -> rank.limits.inline());
    List<BtlException> errors = new ArrayList<>();
    rank.module.onError((endpoint, failure) -> errors.add(failure));
    rank.quietBarrier();
    rank.expectLoss();
    if (rank.me() == 0) {
      for (int i = 0; i < 40; i++) {
        traffic.trySend(i < 20 ? Way.CLAIM_COMMIT_LATER : Way.FRAGMENT);
      }
      rank.quietExchange(traffic.sent());
      long start = System.nanoTime();
      rank.leave();
      assertEquals(0, traffic.outcomes.pending(), "sends that never completed");
      assertEquals(List.of(), errors, "errors reported by closing");
      rank.gatherQuietly(System.nanoTime() - start < PATIENT_CLOSE_NANOS);
      return;
    }
    long sent = rank.quietExchange(0);
    if (rank.gather(new byte[0]).getFirst().length > 0) {
      rank.await("the goodbye", () -> !errors.isEmpty());
      assertEquals(sent, traffic.received(), "messages delivered before the goodbye");
      assertEquals(1, errors.size(), "calls of the error handler");
      assertClosed(errors.getFirst());
    }
  }

  private static void remove(Rank rank) {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.DIRECT, Long.BYTES, Route.MESSAGES);
    Traffic.assertWorks(rank);
    rank.module.onError(
        (endpoint, failure) -> {
          throw new AssertionError("the error handler heard of a removal", failure);
        });
    rank.quietBarrier();
    remote.get(rank.allocate(Memory.DIRECT, Long.BYTES), window.key(), 0);
    rank.quietBarrier();
    rank.expectLoss();
    rank.module.removePeer(rank.peer);
    assertFalse(rank.module.endpoints().contains(rank.peer), "the endpoint is still listed");
    remote.get(rank.allocate(Memory.DIRECT, Long.BYTES), window.key(), 0);
    List<BtlException> failures = remote.outcomes.awaitAll();
    assertEquals(2, failures.size(), "operations that failed");
    failures.forEach(LifecycleCases::assertClosed);
    assertClosed(assertThrows(BtlException.class, () -> rank.peer.claim(TAG, 1)));
    rank.quietBarrier();
  }

  private static void crowd(Rank rank) {
    int size = rank.order.size();
    int count = 100;
    int[] heard = new int[size];
    rank.module.onMessage(
        TAG,
        (from, message) -> {
          int sender = from.peer().rank();
          int number = heard[sender]++;
          Bytes.assertHolds(Bytes.pattern(sender, number, 2 * number), message, "from " + sender);
        });
    Span total = rank.allocate(Memory.MODULE, Long.BYTES);
    List<RemoteKey> keys = rank.gatherKeys(rank.register(total, Access.READ_WRITE));
    Outcomes outcomes = new Outcomes(rank);
    for (int i = 0; i < count; i++) {
      for (int step = 1; step < size; step++) {
        int to = (rank.me() + step) % size;
        Endpoint endpoint = rank.btl.endpoint(to);
        Span message = Span.of(Bytes.pattern(rank.me(), i, 2 * i));
        rank.await("room", () -> endpoint.sendInline(TAG, message));
        rank.obtain("a transfer", endpoint::newTransfer)
            .addLocal(rank.allocate(Memory.DIRECT, Long.BYTES))
            .addRemote(keys.get(to), 0, Long.BYTES)
            .atomic(FETCH_ADD, 1, 0, outcomes.next());
      }
    }
    for (int step = 1; step < size; step++) {
      int from = (rank.me() + step) % size;
      rank.await("rank " + from, () -> heard[from] == count);
    }
    outcomes.awaitSuccess();
    rank.barrier();
    assertEquals((long) count * (size - 1), total.getLong(0), "the sum of all ranks' additions");
  }

  /** The first job may set up what the process keeps, such as a library; the second may not. */
  private static void clean(Rank first) throws IOException, InterruptedException {
    exercise(first);
    first.finish(false);
    OpenResources before = OpenResources.now();
    Rank second = first.rejoin();
    exercise(second);
    second.finish(false);
    List<String> left = OpenResources.now().beyond(before);
    for (int i = 0; i < 100 && !left.isEmpty(); i++) {
      System.gc();
      Thread.sleep(50);
      left = OpenResources.now().beyond(before);
    }
    assertTrue(left.isEmpty(), "left after closing: " + left);
  }

  private static void exercise(Rank rank) {
    Remote remote = new Remote(rank);
    for (Memory kind : List.of(Memory.MODULE, Memory.DIRECT)) {
      Window window = remote.open(kind, rank.longLength(), Route.BEST);
      remote.put(rank.allocate(kind, rank.longLength()), window.key(), 0);
      remote.get(rank.allocate(kind, rank.longLength()), window.key(), 0);
      remote.settle();
    }
    Traffic.assertWorks(rank);
  }

  private static void assertClosed(BtlException failure) {
    assertEquals(Reason.CLOSED, failure.reason(), failure.getMessage());
  }
}
