package org.jbtl.engine.internal.op;

import org.jspecify.annotations.Nullable;

/**
 * A loop that computes {@code out = left op right}. Each operand is an array and an index in it, or
 * null and an address. The caller has checked ranges and lifetimes.
 */
interface Kernel {
  /** The most elements that one call takes. */
  int MAX_COUNT = (1 << 17) - 1;

  void run(
      @Nullable Object left,
      long leftAt,
      @Nullable Object right,
      long rightAt,
      @Nullable Object out,
      long outAt,
      int count);
}
