package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.mpool.Span;

/** Data without gaps, addressed by byte: scratch memory, or a buffer whose datatype is dense. */
final class Packed implements Store {
  final Span span;

  Packed(Span span) {
    this.span = span;
  }

  @Override
  public Convertor bind(Convertor into, long at, long length) {
    return into.prepare(span, at, length);
  }

  @Override
  public Span span() {
    return span;
  }

  @Override
  public long flatOffset(long at) {
    return at;
  }
}
