package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jspecify.annotations.Nullable;

/** Memory that the steps of a schedule read and write. */
sealed interface Store permits Blocks, Packed {
  /**
   * Points {@code into} at {@code length} bytes: those of block {@code at}, or from that offset.
   */
  Convertor bind(Convertor into, long at, long length);

  /** Returns the side of the call in whose buffer it lies, or null for scratch memory. */
  @Nullable Blocks side();

  /** Returns the same bytes as a {@link FlatMemory} place, or NONE if they need a convertor. */
  long place(long at, long length);
}
