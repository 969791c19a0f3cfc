package org.jbtl.btl.xpmem.internal.copy;

/**
 * Chooses between one copy and two for a peer's long messages of about one length, by trying both.
 *
 * <p>One copy takes the buffer's cache lines from the sender, whose program waits for each when it
 * next writes there. Between distant cores that costs far more than a second copy; for data that is
 * not rewritten it costs nothing. Only the program's own pace shows it, so that is what is timed:
 * from each round of sends to the next, where a round ends once something has arrived.
 */
final class CopyTrials {
  private static final int TIMED_ROUNDS = 6;

  /** The first two move the cache lines to where the other way wants them. */
  private static final int TRIAL_ROUNDS = 2 + TIMED_ROUNDS;

  // Trials begin at multiples of a power of two, so ranks that answer each other try together.
  private static final int LEAST_PERIOD = 64;
  private static final int MOST_PERIOD = 1024;

  /** The share of a program's time that the worse way may cost it. */
  private static final double TRIAL_BUDGET = 0.02;

  /** Two copies must be this much quicker, since they need the sender's processor. */
  private static final double LEAST_GAIN = 1.05;

  /** Nanoseconds for each byte, past which a program does too much else to notice. */
  private static final double SLOWEST_PACE = 4;

  /**
   * Each rank sits one trial in so many out. Two that have chosen differently would otherwise only
   * ever try swapping.
   */
  private static final int CYCLE = 4;

  /** Rounds that take this many times as long, or as little, belong to another phase. */
  private static final double NEW_PHASE = 2;

  /** The least of the last timed rounds, in pairs, as calls often make two kinds. */
  private static final class Best {
    double value;
    private double last;

    /** Disturbances only add time, so the least is the truest. */
    void add(double sample, int roundsLeft) {
      double pair = (last + sample) / 2;
      last = sample;
      value = roundsLeft < TIMED_ROUNDS - 2 ? Math.min(value, pair) : pair;
    }
  }

  private final Best pace = new Best();
  private final Best duration = new Best();
  private final int skippedTrial;
  private boolean twoCopies;
  private int period = LEAST_PERIOD;
  private int rounds;
  private int trialRoundsLeft;
  private double paceBeforeTrial;
  private double durationBeforeTrial;
  private int lastArrivals;
  private long roundStart;
  private long roundBytes;

  CopyTrials(boolean lowerRank) {
    skippedTrial = lowerRank ? 0 : CYCLE / 2;
  }

  /** Counts a send, and returns whether it should be copied twice. */
  boolean choose(long bytes, int arrivals, long nanoTime) {
    if (roundBytes == 0 || arrivals != lastArrivals) {
      if (roundBytes != 0) {
        endRound((double) (nanoTime - roundStart));
      }
      lastArrivals = arrivals;
      roundStart = nanoTime;
      roundBytes = 0;
    }
    roundBytes += bytes;
    return twoCopies != (trialRoundsLeft > 0);
  }

  private void endRound(double nanos) {
    rounds = (rounds + 1) & (CYCLE * MOST_PERIOD - 1);
    boolean inTrial = trialRoundsLeft > 0;
    int left = inTrial ? --trialRoundsLeft : -rounds & (LEAST_PERIOD - 1);
    pace.add(nanos / roundBytes, left);
    duration.add(nanos, left);
    if (left == 0 && inTrial) {
      decide(pace.value);
    } else if (left == 0) {
      considerTrial();
    }
  }

  private void considerTrial() {
    double change = duration.value / durationBeforeTrial;
    if (change > NEW_PHASE || change < 1 / NEW_PHASE) {
      period = LEAST_PERIOD;
    }
    boolean due = rounds % period == 0 && rounds / period % CYCLE != skippedTrial;
    if (due && (twoCopies || pace.value < SLOWEST_PACE)) {
      paceBeforeTrial = pace.value;
      durationBeforeTrial = duration.value;
      trialRoundsLeft = TRIAL_ROUNDS;
    }
  }

  private void decide(double paceInTrial) {
    double once = twoCopies ? paceInTrial : paceBeforeTrial;
    double twice = twoCopies ? paceBeforeTrial : paceInTrial;
    boolean wasTwoCopies = twoCopies;
    twoCopies = twice * LEAST_GAIN < once;
    double lostRounds = TRIAL_ROUNDS * (paceInTrial / paceBeforeTrial - 1);
    // A disturbance may have decided, so a change is soon tried again and a period only doubles.
    int affordable =
        2
            * Integer.highestOneBit(
                Math.clamp((long) (lostRounds / TRIAL_BUDGET), LEAST_PERIOD / 2, MOST_PERIOD / 2));
    period = twoCopies == wasTwoCopies ? Math.min(affordable, 2 * period) : LEAST_PERIOD;
  }
}
