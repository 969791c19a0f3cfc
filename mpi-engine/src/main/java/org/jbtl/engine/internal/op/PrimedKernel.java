package org.jbtl.engine.internal.op;

import org.jspecify.annotations.Nullable;

/**
 * Gets a new loop compiled soon, and once.
 *
 * <p>A method that is called seldom and loops for long is first compiled to be entered in mid-loop.
 * That takes ten times as long as compiling it whole, which follows anyway, and the reduction
 * crawls meanwhile. Calls with nothing to do make the JIT take the whole method first.
 */
final class PrimedKernel implements Kernel {
  /** HotSpot compiles a method whole after 600 calls, and in mid-loop after 40,000 iterations. */
  private static final int ELEMENTS_PER_CALL = 32;

  private final Kernel loop;

  /** Threads update this without a lock: a lost update only prolongs the priming. */
  private int elementsToGo = 1 << 19;

  PrimedKernel(Kernel loop) {
    this.loop = loop;
  }

  @Override
  public void run(
      @Nullable Object left,
      long leftAt,
      @Nullable Object right,
      long rightAt,
      @Nullable Object out,
      long outAt,
      int count) {
    if (elementsToGo > 0) {
      elementsToGo -= count;
      for (int i = 0; i < count; i += ELEMENTS_PER_CALL) {
        loop.run(left, leftAt, right, rightAt, out, outAt, 0);
      }
    }
    loop.run(left, leftAt, right, rightAt, out, outAt, count);
  }
}
