package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

/** A program on a clock of its own, whose rounds take a given time with each way of copying. */
class CopyTrialsTest {
  private static final int BYTES = 100_000;
  private static final int ROUNDS = 20_000;

  private final CopyTrials trials = new CopyTrials(true);
  private final Random random = new Random(1);
  private int sendsPerRound = 1;
  private int roundsPerStall = Integer.MAX_VALUE;
  private int arrivals;
  private long now;

  @Test
  void theFirstMessagesAreCopiedOnce() {
    assertThat(shareOfTwoCopies(64, 30_000, 10_000)).isZero();
  }

  @Test
  void itFollowsTheQuickerWayAsThatChanges() {
    assertThat(shareOfTwoCopies(ROUNDS, 30_000, 10_000)).isGreaterThan(0.98);
    assertThat(shareOfTwoCopies(ROUNDS, 3_000, 10_000)).isLessThan(0.12);
    assertThat(shareOfTwoCopies(ROUNDS, 3_000, 10_000)).isBetween(0.001, 0.01);
    assertThat(shareOfTwoCopies(ROUNDS, 30_000, 10_000)).isGreaterThan(0.88);
  }

  @Test
  void aNewPhaseOfTheProgramIsTriedSoon() {
    assertThat(shareOfTwoCopies(3 * 1024 + 100, 3_000, 10_000)).isLessThan(0.02);
    sendsPerRound = 32;
    assertThat(shareOfTwoCopies(500, 900_000, 300_000)).isGreaterThan(0.7);
  }

  @Test
  void aTieGoesToOneCopy() {
    assertThat(shareOfTwoCopies(ROUNDS, 10_200, 10_000)).isLessThan(0.15);
  }

  @Test
  void stallsSeldomMisleadIt() {
    roundsPerStall = 10;
    assertThat(shareOfTwoCopies(ROUNDS, 30_000, 10_000)).isGreaterThan(0.95);
  }

  @Test
  void sendsWithNoArrivalBetweenThemAreTimedTogether() {
    sendsPerRound = 32;
    assertThat(shareOfTwoCopies(ROUNDS, 900_000, 300_000)).isGreaterThan(0.98);
  }

  @Test
  void aProgramThatMostlyComputesHasNoTrials() {
    assertThat(shareOfTwoCopies(ROUNDS, 1_030_000, 1_010_000)).isZero();
  }

  @Test
  void twoRanksThatHaveChosenDifferentlyComeToAgree() {
    CopyTrials peer = new CopyTrials(false);
    int apart = 4096;
    long peerNow = 0;
    int disagreements = 0;
    for (int round = 0; round < apart + ROUNDS; round++) {
      boolean own = trials.choose(BYTES, round, now);
      boolean theirs = peer.choose(BYTES, round, peerNow);
      if (round < apart) {
        now += own ? 10_000 : 40_000;
        peerNow += theirs ? 40_000 : 10_000;
        continue;
      }
      // To swap is worse still, so only a trial of one rank alone finds the better way.
      long nanos = own == theirs ? 10_000 : own ? 14_000 : 56_000;
      now += nanos;
      peerNow += nanos;
      disagreements += own == theirs ? 0 : 1;
    }
    assertThat(disagreements).isBetween(1, ROUNDS / 4);
  }

  private double shareOfTwoCopies(int rounds, long nanosOnce, long nanosTwice) {
    int twice = 0;
    for (int round = 0; round < rounds; round++) {
      boolean twoCopies = trials.choose(BYTES, arrivals, now);
      for (int i = 1; i < sendsPerRound; i++) {
        assertThat(trials.choose(BYTES, arrivals, ++now)).isEqualTo(twoCopies);
      }
      twice += twoCopies ? 1 : 0;
      now += twoCopies ? nanosTwice : nanosOnce;
      now += random.nextInt(roundsPerStall) == 0 ? 4_000_000 : 0;
      arrivals++;
    }
    return (double) twice / rounds;
  }
}
