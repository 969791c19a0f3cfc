package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;

/** Memory that the steps of a schedule read and write. */
sealed interface Store permits Blocks, Packed {
  /**
   * Points {@code into} at {@code length} bytes: those of block {@code at}, or from that offset.
   */
  Convertor bind(Convertor into, long at, long length);
}
