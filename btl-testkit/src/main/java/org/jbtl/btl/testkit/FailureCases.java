package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.testkit.Case.Needs;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Remote.Window;
import org.jbtl.btl.testkit.Traffic.Way;
import org.jbtl.mpool.Span;

/** Rank 1 stops, dies or is cut off while rank 0 has operations pending on it. */
final class FailureCases {
  private static final int NOTICE_SECONDS = 10;

  /** Ends the main thread, and so the JVM unless the transport has a thread that keeps it alive. */
  static final class Uncaught extends RuntimeException {}

  private enum Fate {
    KILLED,
    UNCAUGHT,
    CUT
  }

  private FailureCases() {}

  static List<Case> all() {
    return List.of(
        new Case("a stopped peer is not declared dead", Needs.PAUSE, FailureCases::stopped),
        new Case(
            "a killed peer ends pending operations", Needs.DEATH, rank -> lost(rank, Fate.KILLED)),
        new Case(
            "a peer that exits unclosed, by an uncaught exception, ends pending operations",
            Needs.DEATH,
            rank -> lost(rank, Fate.UNCAUGHT)),
        new Case("a cut link ends pending operations", Needs.CUT, rank -> lost(rank, Fate.CUT)));
  }

  private static void stopped(Rank rank) throws IOException, InterruptedException {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.MODULE, rank.longLength(), Route.BEST);
    Traffic.assertWorks(rank);
    Traffic traffic = new Traffic(rank, number -> rank.limits.inline());
    rank.quietBarrier();
    if (rank.me() == 1) {
      long sent = rank.quietExchange(0);
      shell("kill -STOP $0; sleep " + rank.order.stopSeconds() + "; kill -CONT $0");
      traffic.drain((int) sent);
      return;
    }
    startWork(rank, remote, window, traffic);
    long start = System.nanoTime();
    rank.quietExchange(traffic.sent());
    remote.outcomes.awaitSuccess();
    traffic.outcomes.awaitSuccess();
    assertTrue(
        System.nanoTime() - start > TimeUnit.SECONDS.toNanos(rank.order.stopSeconds()),
        "the peer answered while it should have been stopped");
  }

  private static void lost(Rank rank, Fate fate) throws IOException, InterruptedException {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.MODULE, rank.longLength(), Route.BEST);
    Traffic.assertWorks(rank);
    Traffic traffic = new Traffic(rank, number -> rank.limits.inline());
    List<BtlException> errors = new ArrayList<>();
    rank.module.onError(
        (endpoint, failure) -> {
          assertEquals(0, remote.outcomes.pending(), "operations pending at the error handler");
          errors.add(failure);
        });
    rank.quietBarrier();
    if (rank.me() == 1) {
      meet(rank, fate);
      return;
    }
    rank.expectLoss();
    startWork(rank, remote, window, traffic);
    rank.quietBarrier();
    long start = System.nanoTime();
    rank.peer.expect();
    rank.await("the error handler", () -> !errors.isEmpty());
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
    assertTrue(seconds < NOTICE_SECONDS, "the loss was noticed after " + seconds + " s");
    assertEquals(0, traffic.outcomes.pending(), "sends that never completed");

    List<BtlException> failures = new ArrayList<>(remote.outcomes.awaitAll());
    assertTrue(failures.size() >= 3, "the get, the atomic operation and the flush fail");
    remote.put(rank.allocate(Memory.MODULE, Long.BYTES), window.key(), 0);
    List<BtlException> later = remote.outcomes.awaitAll();
    assertFalse(later.isEmpty(), "a put to a lost peer succeeded");
    failures.addAll(later);
    failures.add(assertThrows(BtlException.class, () -> rank.peer.claim(0, 1)));
    failures.addAll(errors);
    assertEquals(1, errors.size(), "calls of the error handler");
    for (BtlException failure : failures) {
      String message = String.valueOf(failure.getMessage());
      assertTrue(
          List.of(Reason.PEER_LOST, Reason.TIMEOUT).contains(failure.reason()),
          failure.reason() + ": " + message);
      for (String part : List.of("rank 1", rank.peer.peer().host(), rank.module.name())) {
        assertTrue(message.contains(part), "'" + message + "' does not name " + part);
      }
    }
    if (fate == Fate.CUT) {
      rank.quietBarrier();
    }
  }

  private static void meet(Rank rank, Fate fate) throws IOException, InterruptedException {
    if (fate == Fate.CUT) {
      shell(rank.order.cutScript());
    }
    rank.quietBarrier();
    if (fate == Fate.KILLED) {
      shell("kill -KILL $0");
    } else if (fate == Fate.UNCAUGHT) {
      throw new Uncaught();
    }
    rank.expectLoss();
    rank.quietBarrier();
    rank.module.removePeer(rank.peer); // a goodbye could only wait in vain
  }

  /** Starts operations that need the peer's help, behind more messages than it has room for. */
  private static void startWork(Rank rank, Remote remote, Window window, Traffic traffic) {
    Span word = rank.allocate(Memory.DIRECT, Long.BYTES);
    remote.get(rank.allocate(Memory.DIRECT, rank.longLength()), Route.MESSAGES.of(window.key()), 0);
    remote
        .transfer(word, Route.MESSAGES.of(window.key()), 0)
        .atomic(AtomicOperation.SWAP, 1, 0, remote.outcomes.next());
    for (int i = 0; i < 100; i++) {
      traffic.trySend(Way.FRAGMENT);
    }
    remote.flush(() -> {});
  }

  /** Runs a script in which {@code $0} is this process. */
  private static void shell(String script) throws IOException, InterruptedException {
    String pid = Long.toString(ProcessHandle.current().pid());
    Process shell = new ProcessBuilder("sh", "-c", script, pid).start();
    assertEquals(0, shell.waitFor(), script);
  }
}
