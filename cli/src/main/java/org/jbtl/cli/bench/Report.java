package org.jbtl.cli.bench;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Shows results: as tables while they arrive, and afterwards as CSV or a plot. */
final class Report {
  private final PrintWriter out;
  private final List<Result> results = new ArrayList<>();

  Report(PrintWriter out) {
    this.out = out;
  }

  int size() {
    return results.size();
  }

  void add(Result result) {
    Case timed = result.of();
    if (results.isEmpty()
        || results.getLast().of().benchmark() != timed.benchmark()
        || results.getLast().of().kind() != timed.kind()) {
      out.printf(
          Locale.ROOT,
          "%s# jbtl %s, %s buffers, over %s: %s%n",
          results.isEmpty() ? "" : "\n",
          timed.benchmark(),
          timed.kind(),
          result.transport(),
          timed.benchmark().method);
      out.printf(
          Locale.ROOT,
          "%-10s%14s%14s%14s%14s%14s%n",
          "# Size",
          "Median (us)",
          "99% (us)",
          "99.9% (us)",
          "MB/s",
          "Per second");
    }
    out.printf(
        Locale.ROOT,
        "%-10d%14.3f%14.3f%14.3f%14.1f%14.0f%n",
        timed.bytes(),
        result.median(),
        result.p99(),
        result.p999(),
        result.megabytesPerSecond(),
        1e6 / result.median());
    out.flush();
    results.add(result);
  }

  String csv() {
    StringBuilder text =
        new StringBuilder(
            "benchmark,buffer,transport,bytes,median_us,p99_us,p999_us,mb_per_s,per_s\n");
    for (Result r : results) {
      text.append(
          String.format(
              Locale.ROOT,
              "%s,%s,%s,%d,%.4f,%.4f,%.4f,%.2f,%.0f\n",
              r.of().benchmark(),
              r.of().kind(),
              r.transport(),
              r.of().bytes(),
              r.median(),
              r.p99(),
              r.p999(),
              r.megabytesPerSecond(),
              1e6 / r.median()));
    }
    return text.toString();
  }

  String svg() {
    Plot plot = new Plot();
    Map<Benchmark, Plot.Panel> panels = new LinkedHashMap<>();
    for (Result r : results) {
      Benchmark benchmark = r.of().benchmark();
      panels
          .computeIfAbsent(
              benchmark, _ -> plot.panel(benchmark + " over " + r.transport(), benchmark.unit()))
          .add(r.of().kind().toString(), r.of().bytes(), benchmark.headline(r));
    }
    return plot.svg();
  }
}
