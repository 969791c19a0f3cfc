package org.jbtl.engine.internal.op;

import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;

/** {@code REPLACE} and {@code NO_OP}, whose result is one of the operands. */
final class Selection extends Predefined {
  private final boolean takesLeft;

  Selection(Operator operator, Element element) {
    super(false, element.size());
    takesLeft = operator == Operator.REPLACE;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a read of a window must not store into it
  public void apply(
      Span left,
      long leftOffset,
      Span right,
      long rightOffset,
      Span out,
      long outOffset,
      long bytes) {
    Span source = takesLeft ? left : right;
    long offset = takesLeft ? leftOffset : rightOffset;
    if (source != out || offset != outOffset) {
      Span.copy(source, offset, out, outOffset, bytes);
    }
  }

  @Override
  public boolean isNoOp() {
    return !takesLeft;
  }

  @Override
  public void applyAt(long left, long right, long out, int bytes) {
    if (takesLeft) {
      Raw.copy(left, out, bytes);
    }
  }
}
