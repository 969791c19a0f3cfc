package org.jbtl.engine.internal.op;

/** A predefined operation, which can also work on bare addresses. */
public abstract class Predefined extends Reduction {
  Predefined(boolean commutative, long unit) {
    super(commutative, unit);
  }

  /**
   * Computes {@code right = left op right} for a few elements in native memory that the caller has
   * checked.
   */
  public abstract void applyInPlace(long left, long right, int bytes);

  /** Returns whether the result is always the right operand, so that there need be no left one. */
  public boolean isNoOp() {
    return false;
  }
}
