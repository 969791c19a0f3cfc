package org.jbtl.cli.run;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jbtl.btl.internal.ProcessStatus;

/**
 * The processors that {@code --map-by} and {@code --bind-to} give each rank, among those that the
 * launcher may use.
 */
final class Placement {
  private static final Pattern MAPPING =
      Pattern.compile(
          "(?:ppr:(?<count>[1-9]\\d{0,3}):)?(?<level>\\w*)(?::(?:pe=(?<width>[1-9]\\d{0,3})|oversubscribe|nooversubscribe|span))*");

  private final Path processors;
  private final BitSet allowed;
  private final String level;
  private final String binding;
  private final int perObject;
  private final int width;

  /** Takes the options' values, empty if absent, and sysfs's directory of processors. */
  Placement(String mapBy, String bindTo, Path processors, BitSet allowed) {
    this.processors = processors;
    this.allowed = allowed;
    Matcher mapping = MAPPING.matcher(mapBy.toLowerCase(Locale.ROOT));
    if (!mapping.matches()) {
      throw new IllegalArgumentException(
          "--map-by takes OBJECT or ppr:N:OBJECT, and then :PE=N if wanted, not '" + mapBy + "'");
    }
    perObject = mapping.group("count") == null ? 1 : Integer.parseInt(mapping.group("count"));
    width = mapping.group("width") == null ? 1 : Integer.parseInt(mapping.group("width"));
    String wanted = bindTo.toLowerCase(Locale.ROOT).replace(":overload-allowed", "");
    binding = wanted.isEmpty() ? (mapping.group("width") == null ? "none" : "core") : wanted;
    level =
        List.of("", "slot", "node").contains(mapping.group("level"))
            ? (binding.equals("hwthread") ? binding : "core")
            : mapping.group("level");
    var _ = objectOf(level, allowed.nextSetBit(0));
    var _ = objectOf(binding, allowed.nextSetBit(0));
  }

  /**
   * Returns the words that go before a rank's command. Ranks go round the objects in turn, and
   * round again if they are more.
   */
  List<String> prefixOf(int rank) {
    if (binding.equals("none")) {
      return List.of();
    }
    String unit = binding.equals("hwthread") ? binding : "core";
    List<BitSet> objects =
        level.equals(unit) && perObject == 1 ? List.of(allowed) : partition(allowed, level);
    int turn = rank / perObject;
    List<BitSet> units = partition(objects.get(turn % objects.size()), unit);
    int place = turn / objects.size() * perObject + rank % perObject;
    BitSet chosen = new BitSet();
    for (int i = 0; i < width; i++) {
      chosen.or(objectOf(binding, units.get((place * width + i) % units.size()).nextSetBit(0)));
    }
    return List.of(
        "taskset",
        "-c",
        chosen.stream().mapToObj(Integer::toString).collect(Collectors.joining(",")));
  }

  private List<BitSet> partition(BitSet among, String kind) {
    return among.stream().mapToObj(processor -> objectOf(kind, processor)).distinct().toList();
  }

  /** Returns the allowed processors that share an object with one. */
  private BitSet objectOf(String kind, int processor) {
    Path own = processors.resolve("cpu" + processor);
    String list =
        switch (kind) {
          case "none", "hwthread" -> "";
          case "core" -> "topology/thread_siblings_list";
          case "l3cache" -> "cache/index3/shared_cpu_list";
          case "socket", "package" -> "topology/core_siblings_list";
          case "numa" ->
              Stream.of(Objects.requireNonNullElse(own.toFile().list(), new String[0]))
                      .filter(name -> name.matches("node\\d+"))
                      .findAny()
                      .orElse("node0")
                  + "/cpulist";
          default ->
              throw new IllegalArgumentException(
                  "ranks are placed by hwthread, core, l3cache, numa or socket, not '"
                      + kind
                      + "'");
        };
    BitSet sharing =
        ProcessStatus.parseProcessors(
            list.isEmpty() ? "" : ProcessStatus.readOr(own.resolve(list).toString(), ""));
    sharing.set(processor);
    sharing.and(allowed);
    return sharing;
  }
}
