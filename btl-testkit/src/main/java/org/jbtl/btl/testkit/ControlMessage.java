package org.jbtl.btl.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the test and a rank say to each other, outside the transport under test. */
record ControlMessage(Verb verb, List<String> words) {
  enum Verb {
    RUN,
    GATHER,
    GATHERED,
    PASSED,
    FAILED,
    /** The other side has gone. */
    ENDED
  }

  /** Tells these lines from whatever else a process prints. */
  private static final String MARK = "@jbtl-testkit ";

  ControlMessage(Verb verb, String... words) {
    this(verb, List.of(words));
  }

  static @Nullable ControlMessage parse(String text) {
    int at = text.indexOf(MARK);
    if (at < 0) {
      return null;
    }
    List<String> words = new ArrayList<>();
    for (String word : text.substring(at + MARK.length()).split(" ", -1)) {
      words.add(URLDecoder.decode(word, UTF_8));
    }
    return new ControlMessage(Verb.valueOf(words.removeFirst()), words);
  }

  String format() {
    StringBuilder text = new StringBuilder(MARK).append(verb);
    for (String word : words) {
      text.append(' ').append(URLEncoder.encode(word, UTF_8));
    }
    return text.append('\n').toString();
  }
}
