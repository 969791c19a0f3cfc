package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.mpool.Span;

/** Memory that the steps of a schedule read and write. */
sealed interface Store permits Blocks, Packed {
  /**
   * Points {@code into} at {@code length} bytes: those of block {@code at}, or from that offset.
   */
  Convertor bind(Convertor into, long at, long length);

  /** Returns the memory that {@link #flatOffset} refers to. */
  Span span();

  /** Returns where in {@link #span} block or offset {@code at} starts, or -1 if it has gaps. */
  long flatOffset(long at);
}
