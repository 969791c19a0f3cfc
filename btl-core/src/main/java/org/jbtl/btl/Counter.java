package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;

/**
 * The name of something that {@link Counters} count. Declare each once, as a constant. Immutable
 * and thread-safe.
 */
public final class Counter {
  private static final List<Counter> KNOWN = new ArrayList<>();

  private final String name;
  final int index;

  private Counter(String name, int index) {
    this.name = name;
    this.index = index;
  }

  /** Returns the counter with this name, in lower case with underscores by convention. */
  public static synchronized Counter named(String name) {
    for (Counter counter : KNOWN) {
      if (counter.name.equals(name)) {
        return counter;
      }
    }
    KNOWN.add(new Counter(name, KNOWN.size()));
    return KNOWN.getLast();
  }

  static synchronized String nameAt(int index) {
    return KNOWN.get(index).name;
  }

  @Override
  public String toString() {
    return name;
  }
}
