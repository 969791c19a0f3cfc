package org.jbtl.engine.internal.match;

import static org.jbtl.engine.internal.Operation.ANY_SOURCE;
import static org.jbtl.engine.internal.Operation.ANY_TAG;

/** Numbers the four kinds of pattern: bit 0 is a wild source and bit 1 a wild tag. */
final class Patterns {
  static final int EXACT = 0;
  static final int KINDS = 4;

  private Patterns() {}

  static int kindOf(int source, int tag) {
    return (source == ANY_SOURCE ? 1 : 0) | (tag == ANY_TAG ? 2 : 0);
  }

  static int source(int kind, int source) {
    return (kind & 1) == 0 ? source : ANY_SOURCE;
  }

  static int tag(int kind, int tag) {
    return (kind & 2) == 0 ? tag : ANY_TAG;
  }
}
