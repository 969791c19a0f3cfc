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

  private final int skippedTrial;
  private boolean twoCopies;
  private int period = LEAST_PERIOD;
  private int rounds;
  private int trialRoundsLeft;
  private double paceBeforeTrial;
  private double lastPace;
  private double bestPace;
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
        endRound((double) (nanoTime - roundStart) / roundBytes);
      }
      lastArrivals = arrivals;
      roundStart = nanoTime;
      roundBytes = 0;
    }
    roundBytes += bytes;
    return twoCopies != (trialRoundsLeft > 0);
  }

  private void endRound(double pace) {
    rounds = (rounds + 1) & (CYCLE * MOST_PERIOD - 1);
    int untilVerdict = trialRoundsLeft > 0 ? --trialRoundsLeft : -rounds & (period - 1);
    // Disturbances only add time, so the best counts: of two rounds, as calls often make two kinds.
    double pair = (lastPace + pace) / 2;
    lastPace = pace;
    bestPace = untilVerdict < TIMED_ROUNDS - 2 ? Math.min(bestPace, pair) : pair;
    if (untilVerdict != 0) {
      return;
    }
    if ((rounds & (period - 1)) != 0) {
      decide(bestPace);
    } else if (rounds / period % CYCLE != skippedTrial && (twoCopies || bestPace < SLOWEST_PACE)) {
      paceBeforeTrial = bestPace;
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
