package org.jbtl.btl.testkit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Measures what a rank's thread allocates. */
final class Allocation {
  private static final int STEPS_PER_ROUND = 100;
  private static final int MOST_ROUNDS = 200;

  private Allocation() {}

  /**
   * Repeats a step on every rank until each has had a round of them without allocating, beyond
   * {@code bytesPerCount} for what the subject declared.
   */
  static void assertSettlesAtNone(Rank rank, int bytesPerCount, Runnable step) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    rank.barrier();
    for (int round = 0; round < MOST_ROUNDS; round++) {
      long counted = rank.count(rank.order.allocatingCounter());
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < STEPS_PER_ROUND; i++) {
        step.run();
      }
      long allocated = threads.getCurrentThreadAllocatedBytes() - before;
      long excused = bytesPerCount * (rank.count(rank.order.allocatingCounter()) - counted);
      least = Math.min(least, Math.max(0, allocated - excused));
      if (rank.gather(new byte[least == 0 ? 0 : 1]).stream().allMatch(vote -> vote.length == 0)) {
        return;
      }
    }
    if (least > 0) {
      throw new AssertionError(
          "each round of " + STEPS_PER_ROUND + " steps allocates at least " + least + " bytes");
    }
  }
}
