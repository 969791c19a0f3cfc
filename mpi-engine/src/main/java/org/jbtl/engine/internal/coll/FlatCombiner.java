package org.jbtl.engine.internal.coll;

import java.lang.foreign.Arena;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Applies predefined operations to {@link FlatMemory} places, under one worker's lock. */
final class FlatCombiner {
  /** More is worth a vector loop's set-up. */
  private static final int FEW_BYTES = 128;

  private final Span staging = Span.of(Arena.ofAuto().allocate(FEW_BYTES, Long.BYTES));
  private final long staged = staging.address();
  private final Span messageSpan = new Span();
  private final Span ownSpan = new Span();
  private final Span outSpan = new Span();

  /** Combines a message with this rank's operand, which may be exactly the result. */
  void combine(
      Predefined operation,
      long message,
      boolean messageIsLeft,
      @Nullable Object ownOwner,
      long own,
      @Nullable Object outOwner,
      long out,
      int bytes) {
    if (bytes > FEW_BYTES) {
      FlatMemory.view(ownSpan, ownOwner, own, bytes);
      FlatMemory.view(outSpan, outOwner, out, bytes);
      combineMany(operation, messageSpan.wrapAddress(message, bytes), messageIsLeft);
      return;
    }
    FlatMemory.read(ownOwner, own, staged, bytes);
    operation.applyAt(
        messageIsLeft ? message : staged, messageIsLeft ? staged : message, staged, bytes);
    var _ = FlatMemory.write(outOwner, out, staged, bytes);
  }

  private void combineMany(Predefined operation, Span message, boolean messageIsLeft) {
    Span left = messageIsLeft ? message : ownSpan;
    Span right = messageIsLeft ? ownSpan : message;
    try {
      operation.apply(left, 0, right, 0, outSpan, 0, message.size());
    } finally {
      ownSpan.clear();
      outSpan.clear();
    }
  }
}
