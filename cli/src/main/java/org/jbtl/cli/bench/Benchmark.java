package org.jbtl.cli.bench;

import java.util.Locale;

/** What {@code jbtl bench} can measure. */
enum Benchmark {
  LATENCY("half the round trip between the first and the last rank"),
  BANDWIDTH("windows of 64 nonblocking sends from the first rank to the last"),
  RATE("windows of 64 nonblocking sends from the first rank to the last"),
  PUT("a put and a flush, from the first rank to the last"),
  GET("a get and a flush, from the first rank to the last"),
  BARRIER("all ranks, timed on the first"),
  BCAST("all ranks, with the root going round, timed on the first"),
  ALLREDUCE("a sum of doubles over all ranks, timed on the first"),
  ALLGATHER("all ranks, timed on the first"),
  ALLTOALL("all ranks, timed on the first");

  final String method;

  Benchmark(String method) {
    this.method = method;
  }

  /** Returns the figure that sums up a result, in {@link #unit()}. */
  double headline(Result result) {
    return switch (this) {
      case BANDWIDTH -> result.megabytesPerSecond();
      case RATE -> 1 / result.median();
      default -> result.median();
    };
  }

  String unit() {
    return switch (this) {
      case BANDWIDTH -> "MB/s";
      case RATE -> "million messages/s";
      default -> "microseconds";
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
