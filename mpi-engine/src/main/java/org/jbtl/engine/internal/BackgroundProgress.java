package org.jbtl.engine.internal;

import org.jbtl.btl.WakeUp;

/**
 * Decides when the progress thread drives one worker. While the program polls, the thread only
 * samples a counter. Once that stands still, or the program asks, it takes the lock for one
 * progress at a time: it spins just after work, then naps, and then sleeps on the transports'
 * wake-ups.
 */
final class BackgroundProgress {
  static final long LONGEST_SLEEP_NANOS = 200_000_000;

  private static final long SAMPLE_NANOS = 10_000_000;

  /** Parked threads depend on whoever polls, so its leaving must be noticed sooner. */
  private static final long SAMPLE_WITH_SLEEPERS_NANOS = 2_000_000;

  /** A program that polls less often between two samples is computing. */
  private static final int BUSY_POLLS = 64;

  private static final long SPIN_NANOS = 50_000;
  private static final long SHORTEST_NAP_NANOS = 50_000;

  /**
   * The longest that a transport without a wake-up waits. More polls would cost over 1% of a core.
   */
  private static final long LONGEST_NAP_NANOS = 25_000_000;

  private static final long ARM_AFTER_NANOS = 1_000_000;
  private static final int IDLE_PER_NAP = 16;
  private static final int RETRY_GROWTH = 3;

  private final Worker worker;
  private final ProgressThread thread;
  private volatile boolean requested;
  private volatile boolean takesHints = true;

  // Guarded by the worker's lock.
  private boolean armed;
  private boolean entered;

  // The progress thread's own.
  private boolean driving;
  private int seenActivity;
  private long nextSample = System.nanoTime() + SAMPLE_NANOS;
  private long retryNanos;
  private long lastWork;

  BackgroundProgress(Worker worker, ProgressThread thread) {
    this.worker = worker;
    this.thread = thread;
  }

  /** Follows each entry without a bias, which is every entry after this thread has had the lock. */
  void onEntry() {
    entered = true;
    if (armed) {
      armed = false;
      request();
    }
  }

  /** A program that waits at once gains nothing by this, so it pays for it only once a sample. */
  void onLongOperation() {
    if (takesHints) {
      takesHints = false;
      request();
    }
  }

  /** Has the thread take over as soon as the caller, which holds the lock, has left. */
  void request() {
    worker.dropBias();
    requested = true;
    thread.wake();
  }

  /** Does what is due, and returns the nanoseconds after which to be called again. */
  long serve(WakeUp wakeUp) {
    long now = System.nanoTime();
    if (requested) {
      requested = false;
      retryNanos = SHORTEST_NAP_NANOS;
      lastWork = now - SPIN_NANOS;
    } else if (retryNanos == 0) {
      if (!driving && nextSample - now > 0) {
        return nextSample - now;
      }
      takesHints = true;
      if (worker.activity() - seenActivity > BUSY_POLLS) {
        return standBy(now);
      }
    }
    if (!worker.tryEnterInBackground()) {
      retryNanos *= RETRY_GROWTH;
      return retryNanos > 0 && retryNanos < ARM_AFTER_NANOS ? retryNanos : standBy(now);
    }
    try {
      return drive(wakeUp, now);
    } finally {
      worker.leave();
    }
  }

  private long standBy(long now) {
    long pause = worker.hasSleepers() ? SAMPLE_WITH_SLEEPERS_NANOS : SAMPLE_NANOS;
    driving = false;
    retryNanos = 0;
    seenActivity = worker.activity();
    nextSample = now + pause;
    return pause;
  }

  private long drive(WakeUp wakeUp, long now) {
    int work = worker.progressInBackground();
    if (work > 0 || !driving) {
      lastWork = work > 0 ? System.nanoTime() : now - SPIN_NANOS;
    }
    driving = true;
    retryNanos = 0;
    seenActivity = worker.activity();
    long idle = now - lastWork;
    // A program that keeps calling would have to wake this thread each time.
    boolean mayArm = idle >= ARM_AFTER_NANOS && !entered;
    entered = false;
    if (idle < SPIN_NANOS) {
      return 0;
    }
    long nap = Math.clamp(idle / IDLE_PER_NAP, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS);
    armed = mayArm && worker.arm(wakeUp);
    return armed ? LONGEST_SLEEP_NANOS : nap;
  }
}
