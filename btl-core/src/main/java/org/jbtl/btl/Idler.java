package org.jbtl.btl;

import java.util.concurrent.locks.LockSupport;

/**
 * Paces a thread that polls for work: it spins, then yields, then sleeps for a growing share of the
 * time already waited. Each waiting thread needs its own.
 */
public final class Idler {
  /** A few microseconds: the peer may need this very processor, as while the JIT has another. */
  private static final int SPINS = 256;

  /** A sleep overshoots by some 50 µs, which is worth it only after a much longer wait. */
  private static final long YIELD_NANOS = 10_000_000;

  private static final long LONGEST_SLEEP_NANOS = 2_000_000;
  private static final int WAIT_PER_SLEEP = 128;

  private final int spins;
  private int idlePolls;
  private long idleSince;

  /** Creates an idler, which yields at once if other ranks are waiting for this processor. */
  public Idler(boolean oversubscribed) {
    spins = oversubscribed ? 0 : SPINS;
  }

  /** Pauses if {@code work}, as returned by {@code progress}, is zero; otherwise starts afresh. */
  public void idle(int work) {
    if (work > 0) {
      idlePolls = 0;
    } else if (idlePolls < spins) {
      idlePolls++;
      Thread.onSpinWait();
    } else {
      giveWay();
    }
  }

  /** Starts afresh, for a new wait. */
  public void reset() {
    idlePolls = 0;
  }

  @SuppressWarnings("ThreadPriorityCheck") // a yield is exactly what a polling rank owes others
  private void giveWay() {
    long now = System.nanoTime();
    if (idlePolls == spins) {
      idlePolls++;
      idleSince = now;
    }
    long waited = now - idleSince;
    if (waited < YIELD_NANOS) {
      Thread.yield();
    } else {
      // An interrupt would end every sleep at once; it is kept for the program to see afterwards.
      boolean interrupted = Thread.interrupted();
      LockSupport.parkNanos(Math.min(waited / WAIT_PER_SLEEP, LONGEST_SLEEP_NANOS));
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
