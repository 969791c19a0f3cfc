package org.jbtl.engine.internal.op;

/** A predefined operation, which can also work on bare addresses. */
public abstract class Predefined extends Reduction {
  Predefined(boolean commutative, long unit) {
    super(commutative, unit);
  }

  /**
   * Computes {@code out = left op right} for a few elements in native memory that the caller has
   * checked. {@code out} is one of the others; for a selection or a swap it is {@code right}.
   */
  public abstract void applyAt(long left, long right, long out, int bytes);

  /** Returns whether the result is always the right operand, so that there need be no left one. */
  public boolean isNoOp() {
    return false;
  }
}
