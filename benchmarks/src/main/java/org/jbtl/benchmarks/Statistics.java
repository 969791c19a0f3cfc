package org.jbtl.benchmarks;

import java.util.Arrays;

/** Summaries of samples. */
final class Statistics {
  private Statistics() {}

  static double median(double[] values) {
    return quantile(values, 0.5);
  }

  static double quantile(double[] values, double fraction) {
    return Arrays.stream(values)
        .sorted()
        .toArray()[(int) Math.round(fraction * (values.length - 1))];
  }
}
