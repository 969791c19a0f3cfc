package org.jbtl.btl;

/** Decides when a module's slow duties are due, reading the clock only once in many polls. */
final class Timers {
  private static final int MAX_POLLS_PER_READING = 256;
  private static final long SLOW_READING_NANOS = 10_000_000;
  private static final long TICK_NANOS = 100_000_000;
  private static final long LIVENESS_NANOS = 500_000_000;

  private long lastReading = System.nanoTime();
  private long nextTick = lastReading;
  private long nextLivenessCheck = lastReading + LIVENESS_NANOS;
  private int pollsPerReading = 1;

  /** Reads the clock, and returns after how many polls to do so again: few, if they come slowly. */
  int readClock() {
    long now = System.nanoTime();
    boolean slow = now - lastReading > SLOW_READING_NANOS;
    pollsPerReading = slow ? 1 : Math.min(2 * pollsPerReading, MAX_POLLS_PER_READING);
    lastReading = now;
    return pollsPerReading;
  }

  long now() {
    return lastReading;
  }

  boolean takeTick() {
    boolean due = lastReading - nextTick >= 0;
    if (due) {
      nextTick = lastReading + TICK_NANOS;
    }
    return due;
  }

  boolean takeLivenessCheck() {
    boolean due = lastReading - nextLivenessCheck >= 0;
    if (due) {
      nextLivenessCheck = lastReading + LIVENESS_NANOS;
    }
    return due;
  }
}
