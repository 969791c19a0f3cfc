package org.jbtl.engine.internal.op;

import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;

/** See {@link Reduction#COMPARE_AND_SWAP}. The result is the right operand, changed in place. */
final class CompareAndSwap extends Predefined {
  static final CompareAndSwap INSTANCE = new CompareAndSwap();

  private CompareAndSwap() {
    super(false, 1);
  }

  @Override
  public void apply(
      Span left,
      long leftOffset,
      Span right,
      long rightOffset,
      Span out,
      long outOffset,
      long bytes) {
    for (long i = 0; i < bytes; i++) {
      if (left.getByte(leftOffset + bytes + i) != right.getByte(rightOffset + i)) {
        return;
      }
    }
    Span.copy(left, leftOffset, out, outOffset, bytes);
  }

  @Override
  public void applyAt(long left, long right, long out, int bytes) {
    for (int i = 0; i < bytes; i++) {
      if (Raw.getByte(left + bytes + i) != Raw.getByte(right + i)) {
        return;
      }
    }
    Raw.copy(left, out, bytes);
  }
}
