package org.jbtl.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/**
 * Runs two commands in turns, and prints the median ratio of each case. Arguments: the pairs, and
 * two shell commands that print lines of {@code = CASE MICROSECONDS}.
 */
public final class PairedRuns {
  private PairedRuns() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Map<String, List<double[]>> cases = new LinkedHashMap<>();
    for (int pair = 0; pair < Integer.parseInt(args[0]); pair++) {
      Map<String, Double> first = run(args[1 + pair % 2]);
      Map<String, Double> second = run(args[2 - pair % 2]);
      Map<String, Double> own = pair % 2 == 0 ? first : second;
      Map<String, Double> other = pair % 2 == 0 ? second : first;
      own.forEach(
          (name, time) ->
              cases
                  .computeIfAbsent(name, _ -> new ArrayList<>())
                  .add(new double[] {time, Objects.requireNonNull(other.get(name), name)}));
    }
    System.out.printf("%-22s %10s %10s %7s%n", "case", "jbtl us", "peer us", "ratio");
    cases.forEach(
        (name, pairs) ->
            System.out.printf(
                Locale.ROOT,
                "%-22s %10.3f %10.3f %7.3f%n",
                name,
                median(pairs, pair -> pair[0]),
                median(pairs, pair -> pair[1]),
                median(pairs, pair -> pair[0] / pair[1])));
  }

  private static double median(List<double[]> pairs, ToDoubleFunction<double[]> figure) {
    return pairs.stream().mapToDouble(figure).sorted().toArray()[pairs.size() / 2];
  }

  private static Map<String, Double> run(String command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("timeout", "300", "bash", "-c", command)
            .redirectErrorStream(true)
            .start();
    List<String> lines = process.inputReader().lines().toList();
    Map<String, Double> times = new LinkedHashMap<>();
    lines.stream()
        .filter(line -> line.startsWith("= "))
        .map(line -> line.split(" ", -1))
        .forEach(words -> times.put(words[1], Double.valueOf(words[2])));
    if (process.waitFor() != 0 || times.isEmpty()) {
      throw new IOException(command + " failed:\n" + String.join("\n", lines));
    }
    return times;
  }
}
