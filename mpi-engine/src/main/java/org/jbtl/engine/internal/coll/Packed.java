package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Data without gaps, addressed by byte: scratch memory, or a buffer whose datatype is dense. */
final class Packed implements Store {
  private final Span span;

  /** Null for scratch memory, which is native. */
  private final @Nullable Blocks buffer;

  Packed(Span span, @Nullable Blocks buffer) {
    this.span = span;
    this.buffer = buffer;
  }

  Span span() {
    return buffer == null ? span : buffer.memory();
  }

  @Override
  public Convertor bind(Convertor into, long at, long length) {
    return into.prepare(span(), at, length);
  }

  @Override
  public @Nullable Blocks side() {
    return buffer;
  }

  @Override
  public long place(long at, long length) {
    if (buffer != null) {
      return buffer.placeOfBytes(at, length);
    }
    return at >= 0 && length <= span.size() - at
        ? FlatMemory.locatePart(span.address(), at, length)
        : FlatMemory.NONE;
  }
}
