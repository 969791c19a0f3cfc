package org.jbtl.cli.check;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jbtl.btl.Peer;

/** The table of {@code jbtl check}, with the causes under it. */
final class CheckReport {
  private final List<Peer> peers;

  /** One for each pair and transport: the worse of the two ranks' findings. */
  private final Map<List<Object>, Finding> rows = new LinkedHashMap<>();

  CheckReport(List<Peer> peers) {
    this.peers = peers;
  }

  void add(Finding finding) {
    rows.merge(
        List.of(pairOf(finding), finding.transport()),
        finding,
        (first, second) ->
            first.outcome() == Finding.Outcome.PASSED && second.outcome() != Finding.Outcome.PASSED
                ? second
                : first);
  }

  /** Returns whether nothing failed, and some transport joins each pair. */
  boolean isGood() {
    return rows.values().stream().noneMatch(row -> row.outcome() == Finding.Outcome.FAILED)
        && rows.values().stream().collect(Collectors.groupingBy(this::pairOf)).values().stream()
            .allMatch(
                pair -> pair.stream().anyMatch(row -> row.outcome() == Finding.Outcome.PASSED));
  }

  void print(PrintWriter out) {
    List<List<String>> table = new ArrayList<>();
    table.add(
        List.of(
            "Ranks", "Transport", "Device", "Mechanism", "Latency (us)", "Put (MB/s)", "Verdict"));
    rows.values().stream()
        .sorted(Comparator.comparing(this::pairOf))
        .forEach(row -> table.add(cells(row)));
    String format =
        IntStream.range(0, table.getFirst().size())
            .mapToObj(
                column ->
                    "%-"
                        + table.stream()
                            .mapToInt(cells -> cells.get(column).length())
                            .max()
                            .orElseThrow()
                        + "s")
            .collect(Collectors.joining("  "));
    table.forEach(cells -> out.println(format.formatted(cells.toArray()).stripTrailing()));
    rows.values().stream()
        .filter(row -> !row.cause().isEmpty())
        .map(row -> "\n" + row.transport() + " on " + pairOf(row) + ": " + row.cause())
        .forEach(out::print);
    out.println();
    out.flush();
  }

  private List<String> cells(Finding row) {
    boolean passed = row.outcome() == Finding.Outcome.PASSED;
    return List.of(
        pairOf(row),
        row.transport(),
        row.device(),
        row.mechanism(),
        passed ? String.format(Locale.ROOT, "%.2f", row.micros()) : "",
        passed ? String.format(Locale.ROOT, "%.0f", row.megabytes()) : "",
        row.outcome().name().toLowerCase(Locale.ROOT));
  }

  private String pairOf(Finding row) {
    Peer lower = peers.get(Math.min(row.rank(), row.partner()));
    Peer higher = peers.get(Math.max(row.rank(), row.partner()));
    return lower.rank() + "@" + lower.host() + " " + higher.rank() + "@" + higher.host();
  }
}
