package org.jbtl.benchmarks;

import java.util.ArrayList;
import java.util.List;

/**
 * Cases that are timed in one job, of which C times only the first, having one kind of memory.
 *
 * @param cases the arguments for {@link Cases}; or {@code hello} or {@code jacobi} alone
 */
record Trial(int ranks, List<String> cases) {
  private static final List<Integer> SIZES = List.of(8, 1024, 16384, 262144, 4194304);

  static List<Trial> all() {
    List<Trial> trials = new ArrayList<>();
    for (String form : List.of("pingpong", "touch")) {
      for (int size : SIZES) {
        trials.add(
            new Trial(
                2,
                List.of(
                    form + "-pooled-" + size, form + "-direct-" + size, form + "-array-" + size)));
      }
    }
    for (String name :
        List.of(
            "stream-pooled-8",
            "allreduce-array-8",
            "allreduce-array-1048576",
            "posted-tags-10",
            "posted-tags-10000",
            "unexpected-tags-10",
            "unexpected-tags-10000",
            "jacobi",
            "hello",
            "idle")) {
      trials.add(new Trial(2, List.of(name)));
    }
    trials.add(new Trial(8, List.of("barrier")));
    trials.add(new Trial(8, List.of("allreduce-array-8")));
    for (String name : List.of("memory", "poll")) {
      trials.add(new Trial(4, List.of(name)));
      trials.add(new Trial(40, List.of(name)));
    }
    return trials;
  }

  String label(String name) {
    return ranks == 2 ? name : name + "-on-" + ranks;
  }

  String unit() {
    return switch (cases.getFirst()) {
      case "idle" -> "% of a core";
      case "memory" -> "MiB";
      case "hello", "jacobi" -> "s";
      default -> "µs";
    };
  }
}
