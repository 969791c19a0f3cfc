package org.jbtl.cli.bench;

import java.util.Arrays;
import java.util.List;

/** The microseconds that one message or operation took: the median and the tail. */
record Result(Case of, String transport, double median, double p99, double p999) {
  /** Marks the lines of a rank's output that are results. */
  static final String MARK = "jbtl-bench ";

  static Result of(Case timed, String transport, double[] micros) {
    double[] sorted = micros.clone();
    Arrays.sort(sorted);
    return new Result(timed, transport, rank(sorted, 0.5), rank(sorted, 0.99), rank(sorted, 0.999));
  }

  static Result parse(String line) {
    List<String> parts = List.of(line.split(" ", -1));
    return new Result(
        Case.parse(parts.get(1)),
        parts.get(2),
        Double.parseDouble(parts.get(3)),
        Double.parseDouble(parts.get(4)),
        Double.parseDouble(parts.get(5)));
  }

  String encode() {
    return MARK + of.name() + " " + transport + " " + median + " " + p99 + " " + p999;
  }

  double megabytesPerSecond() {
    return of.bytes() / median;
  }

  private static double rank(double[] sorted, double fraction) {
    return sorted[(int) Math.ceil(fraction * sorted.length) - 1];
  }
}
