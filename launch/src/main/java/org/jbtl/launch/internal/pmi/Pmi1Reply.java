package org.jbtl.launch.internal.pmi;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Map;

/** One line from a PMI-1 server: {@code cmd=NAME key=value ...}. */
final class Pmi1Reply {
  static final int MAX_LINE = 1 << 16;

  private static final int SHOWN = 200;

  private final String line;
  private final Map<String, String> fields = new HashMap<>();

  private Pmi1Reply(String line) {
    this.line = line;
    for (String word : line.split(" ", -1)) {
      int equals = word.indexOf('=');
      if (equals > 0) { // The other words belong to a message in prose.
        fields.putIfAbsent(word.substring(0, equals), word.substring(equals + 1));
      }
    }
  }

  static Pmi1Reply read(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the PMI server closed the connection");
      }
      if (line.length() == MAX_LINE) {
        throw new ProtocolException("the PMI server sent a line of over " + MAX_LINE + " bytes");
      }
      line.append((char) next);
    }
    return new Pmi1Reply(line.toString().strip());
  }

  boolean is(String command) {
    return command.equals(fields.get("cmd"));
  }

  /** Returns this reply if it is {@code command} and reports success. */
  Pmi1Reply expect(String command) throws ProtocolException {
    if (!is(command) || !fields.getOrDefault("rc", "0").equals("0")) {
      throw lacks("a successful " + command);
    }
    return this;
  }

  String text(String key) throws ProtocolException {
    String value = fields.get(key);
    if (value == null) {
      throw lacks(key);
    }
    return value;
  }

  int number(String key, int min) throws ProtocolException {
    try {
      int number = Integer.parseInt(text(key));
      if (number >= min) {
        return number;
      }
    } catch (NumberFormatException e) {
      // Reported below.
    }
    throw lacks(key + " of at least " + min);
  }

  private ProtocolException lacks(String what) {
    String shown = line.length() > SHOWN ? line.substring(0, SHOWN) + "..." : line;
    return new ProtocolException("expected " + what + " from the PMI server, not '" + shown + "'");
  }
}
