package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jbtl.btl.WakeUp;
import org.jbtl.btl.testkit.Case.Needs;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Remote.Window;
import org.jbtl.mpool.Span;

/**
 * A rank that sleeps whenever its module promises a wake-up misses nothing. One that never promises
 * is polled.
 */
final class WakeUpCases {
  private static final int TAG = 9;
  private static final int ROUNDS = 20;
  private static final long POLL_NANOS = 200_000;
  private static final long FOR_EVER_NANOS = TimeUnit.SECONDS.toNanos(40);

  private WakeUpCases() {}

  static List<Case> all() {
    return List.of(
        new Case("a message wakes an armed rank", Needs.PAIR, WakeUpCases::messages),
        new Case("a put in messages wakes its armed target", Needs.PAIR, WakeUpCases::put),
        new Case("a signal ends an armed wait", Needs.ANY_JOB, WakeUpCases::signal));
  }

  /**
   * The first round also makes the connection; later ones find the sleeper at every stage of
   * arming.
   */
  private static void messages(Rank rank) {
    int[] heard = {0};
    rank.module.onMessage(TAG, (from, message) -> heard[0]++);
    rank.quietBarrier();
    for (int round = 0; round < ROUNDS; round++) {
      int due = round + 1;
      if (rank.me() == 0) {
        sleepUntil(rank, () -> heard[0] == due);
      } else {
        LockSupport.parkNanos(rank.randomLength(5_000_000));
      }
      rank.await("room", () -> rank.peer.sendInline(TAG, Span.of(new long[1])));
      sleepUntil(rank, () -> heard[0] >= due);
    }
  }

  private static void put(Rank rank) {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.DIRECT, rank.longLength(), Route.MESSAGES);
    boolean[] told = {false};
    rank.module.onMessage(TAG, (from, message) -> told[0] = true);
    rank.barrier();
    if (rank.me() == 0) {
      sleepUntil(rank, () -> told[0]);
    } else {
      remote.put(rank.allocate(Memory.DIRECT, rank.longLength()), window.key(), 0);
      assertEquals(List.of(), remote.outcomes.awaitAll(), "failures of the put");
      rank.await("room", () -> rank.peer.sendInline(TAG, Span.of(new long[1])));
    }
  }

  private static void signal(Rank rank) throws InterruptedException {
    try (WakeUp wakeUp = new WakeUp()) {
      for (int round = 0; round < ROUNDS; round++) {
        rank.btl.progress();
        var _ = rank.module.arm(wakeUp);
        Thread other = Thread.ofPlatform().start(wakeUp::signal);
        awaitWakeUp(wakeUp);
        other.join();
      }
    }
  }

  private static void sleepUntil(Rank rank, BooleanSupplier done) {
    try (WakeUp wakeUp = new WakeUp()) {
      rank.await(
          "a message",
          () -> {
            if (!done.getAsBoolean() && rank.module.progress() == 0) {
              if (rank.module.arm(wakeUp)) {
                awaitWakeUp(wakeUp);
              } else {
                wakeUp.await(POLL_NANOS);
              }
            }
            return done.getAsBoolean();
          });
    }
  }

  private static void awaitWakeUp(WakeUp wakeUp) {
    long start = System.nanoTime();
    wakeUp.await(FOR_EVER_NANOS);
    assertTrue(System.nanoTime() - start < FOR_EVER_NANOS / 2, "the promised wake-up never came");
  }
}
