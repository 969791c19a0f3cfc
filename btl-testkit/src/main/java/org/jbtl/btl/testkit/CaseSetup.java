package org.jbtl.btl.testkit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All that a rank needs to know to run one case. */
record CaseSetup(
    String caseName,
    int rank,
    int size,
    long seed,
    int stopSeconds,
    boolean tiny,
    List<String> expectedCounters,
    List<String> forbiddenCounters,
    String allocatingCounter,
    int bytesPerCount,
    String cutScript,
    Map<String, String> parameters) {
  private static final int FIXED_WORDS = 11;

  static CaseSetup of(Subject subject, Case what, int rank, boolean tiny) {
    return new CaseSetup(
        what.name(),
        rank,
        what.ranks(subject),
        Long.getLong("jbtl.testkit.seed", 1),
        Integer.getInteger("jbtl.testkit.stopSeconds", 2),
        tiny,
        subject.expectedCounters,
        subject.forbiddenCounters,
        subject.allocatingCounter,
        subject.bytesPerCount,
        subject.cutScript,
        subject.parametersOf(rank, tiny));
  }

  static CaseSetup from(ControlMessage line) {
    List<String> words = line.words();
    Map<String, String> parameters = new LinkedHashMap<>();
    for (int i = FIXED_WORDS; i < words.size(); i += 2) {
      parameters.put(words.get(i), words.get(i + 1));
    }
    return new CaseSetup(
        words.get(0),
        Integer.parseInt(words.get(1)),
        Integer.parseInt(words.get(2)),
        Long.parseLong(words.get(3)),
        Integer.parseInt(words.get(4)),
        Boolean.parseBoolean(words.get(5)),
        names(words.get(6)),
        names(words.get(7)),
        words.get(8),
        Integer.parseInt(words.get(9)),
        words.get(10),
        parameters);
  }

  ControlMessage toLine() {
    List<String> words = new ArrayList<>();
    for (Object field : List.of(caseName, rank, size, seed, stopSeconds, tiny)) {
      words.add(field.toString());
    }
    words.add(String.join(",", expectedCounters));
    words.add(String.join(",", forbiddenCounters));
    words.add(allocatingCounter);
    words.add(Integer.toString(bytesPerCount));
    words.add(cutScript);
    parameters.forEach((name, value) -> words.addAll(List.of(name, value)));
    return new ControlMessage(ControlMessage.Verb.RUN, words);
  }

  String component() {
    return parameters.getOrDefault("btl", "");
  }

  private static List<String> names(String joined) {
    return joined.isEmpty() ? List.of() : List.of(joined.split(",", -1));
  }
}
