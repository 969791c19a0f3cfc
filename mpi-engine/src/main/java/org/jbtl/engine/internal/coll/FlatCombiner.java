package org.jbtl.engine.internal.coll;

import java.lang.foreign.Arena;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Applies predefined operations to {@link FlatMemory} places, one at a time. */
final class FlatCombiner {
  /** More is worth a vector loop's set-up. */
  private static final int FEW_BYTES = 128;

  private final Span staging = Span.of(Arena.ofAuto().allocate(FEW_BYTES, Long.BYTES));
  private final long staged = staging.address();
  private final Span otherSpan = new Span();
  private final Span ownSpan = new Span();
  private final Span outSpan = new Span();

  /** Precedes {@link #combine}. It is apart so that it can be done while a message travels. */
  void prepare(@Nullable Object ownOwner, long own, int bytes) {
    if (bytes <= FEW_BYTES) {
      FlatMemory.read(ownOwner, own, staged, bytes);
    }
  }

  /** Combines the data at an address with this rank's operand, which may be exactly the result. */
  void combine(
      Predefined operation,
      long other,
      boolean otherIsLeft,
      @Nullable Object ownOwner,
      long own,
      @Nullable Object outOwner,
      long out,
      int bytes) {
    if (bytes <= FEW_BYTES) {
      operation.applyAt(otherIsLeft ? other : staged, otherIsLeft ? staged : other, staged, bytes);
      var _ = FlatMemory.write(outOwner, out, staged, bytes);
    } else {
      FlatMemory.view(ownSpan, ownOwner, own, bytes);
      FlatMemory.view(outSpan, outOwner, out, bytes);
      combineMany(operation, otherSpan.wrapAddress(other, bytes), otherIsLeft);
    }
  }

  private void combineMany(Predefined operation, Span other, boolean otherIsLeft) {
    Span left = otherIsLeft ? other : ownSpan;
    Span right = otherIsLeft ? ownSpan : other;
    try {
      operation.apply(left, 0, right, 0, outSpan, 0, other.size());
    } finally {
      ownSpan.clear();
      outSpan.clear();
    }
  }
}
