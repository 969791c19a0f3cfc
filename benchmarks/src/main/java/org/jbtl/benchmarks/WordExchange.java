package org.jbtl.benchmarks;

import java.util.Arrays;

/**
 * Times words of 8 bytes between two processes. Each subclass has its own JVM, so the calls are not
 * virtual. It is written in Java 17, which Aeron needs.
 */
abstract class WordExchange {
  private static final int SLICES = 41;
  private static final int HOPS = 50_000;
  private static final int STREAMED = 1_000_000;

  long last;

  abstract void send(long word);

  /** Takes what has come, and leaves the latest word in {@link #last}. */
  abstract void poll();

  final void measure(boolean first) {
    double[] latencies = new double[SLICES];
    double[] gaps = new double[SLICES];
    for (int slice = 0; slice < SLICES; slice++) {
      latencies[slice] = exchange(first, HOPS / 2, 1) / HOPS;
      gaps[slice] = exchange(first, 1, STREAMED) / STREAMED;
    }
    Arrays.sort(latencies);
    Arrays.sort(gaps);
    if (first) {
      System.out.println(
          "= latency " + latencies[SLICES / 2] + "\n= per-message " + gaps[SLICES / 2]);
    }
  }

  /** Returns the microseconds for some rounds, in each of which a burst is answered. */
  private double exchange(boolean first, int rounds, int burst) {
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      long end = last + burst;
      for (long word = end - burst + 1; first && word <= end; word++) {
        send(word);
      }
      while (last != end) {
        poll();
      }
      if (!first) {
        send(end);
      }
    }
    return (System.nanoTime() - start) / 1e3;
  }
}
