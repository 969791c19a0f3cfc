package org.jbtl.btl;

import java.util.concurrent.locks.LockSupport;

/**
 * Paces a thread that polls for work: it spins, then yields, then sleeps for a growing share of the
 * time already waited. Each waiting thread needs its own.
 */
public final class Idler {
  /** A few microseconds' worth. */
  private static final int SPINS = 256;

  /** A yield that takes this many times the quickest one has let another thread run. */
  private static final int SLOW_YIELD_FACTOR = 3;

  /** A thread that keeps the processor for longer is computing, not polling. */
  private static final long LONGEST_TURN_NANOS = 300_000;

  /** A sleep overshoots by some 50 µs, which is worth it only after a much longer wait. */
  private static final long YIELD_NANOS = 10_000_000;

  private static final long LONGEST_SLEEP_NANOS = 2_000_000;
  private static final int WAIT_PER_SLEEP = 128;
  private static final int TURNS_PER_SLEEP = 128;

  private final int mostSpins;
  private int spins;
  private int idlePolls;
  private long quickestYield = LONGEST_TURN_NANOS;
  private int turns;
  private long idleSince;
  private long waited;

  /** Creates an idler, which yields at once if other ranks are waiting for this processor. */
  public Idler(boolean oversubscribed) {
    mostSpins = oversubscribed ? 0 : SPINS;
    spins = mostSpins;
  }

  /** Pauses if {@code work}, as returned by {@code progress}, is zero; otherwise starts afresh. */
  public void idle(int work) {
    if (work > 0) {
      idlePolls = 0;
    } else {
      pause();
    }
  }

  /** Pauses after a poll that found nothing. */
  public void pause() {
    if (idlePolls < spins) {
      idlePolls++;
      Thread.onSpinWait();
    } else {
      giveWay();
    }
  }

  /** Returns whether the next pause is a mere spin, which keeps the processor. */
  public boolean isSpinning() {
    return idlePolls < spins;
  }

  /** Returns whether the wait had lasted more than {@code nanos} at the last pause. */
  public boolean hasWaited(long nanos) {
    return idlePolls > SPINS && waited > nanos;
  }

  /** Starts afresh, for a new wait. */
  public void reset() {
    idlePolls = 0;
  }

  @SuppressWarnings("ThreadPriorityCheck") // a yield is exactly what a polling rank owes others
  private void giveWay() {
    long now = System.nanoTime();
    if (idlePolls <= SPINS) {
      idlePolls = SPINS + 1;
      idleSince = now;
    }
    waited = now - idleSince;
    if (waited < YIELD_NANOS) {
      Thread.yield();
      adapt(System.nanoTime() - now);
    } else {
      sleep(Math.min(waited / WAIT_PER_SLEEP, LONGEST_SLEEP_NANOS));
    }
  }

  /**
   * Even with a processor for each rank, two end up on one while the JIT or the collector has
   * another. A spin then only keeps the peer from answering.
   */
  private void adapt(long yieldNanos) {
    quickestYield = Math.min(quickestYield, yieldNanos);
    boolean takingTurns =
        yieldNanos > SLOW_YIELD_FACTOR * quickestYield && yieldNanos < LONGEST_TURN_NANOS;
    spins = takingTurns ? 0 : mostSpins;
    turns = takingTurns ? turns + 1 : 0;
    if (turns == TURNS_PER_SLEEP && mostSpins > 0) {
      // The kernel is slow to part two threads that never rest, but wakes one on an idle processor.
      turns = 0;
      sleep(1);
    }
  }

  /** An interrupt would end every sleep at once; it is kept for the program to see afterwards. */
  private static void sleep(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
