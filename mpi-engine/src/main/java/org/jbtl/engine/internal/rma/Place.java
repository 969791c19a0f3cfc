package org.jbtl.engine.internal.rma;

import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.Element;
import org.jbtl.engine.internal.datatype.TypeMap;

/** Checked bytes in a target's memory: items of a type, from an offset in what a key opens. */
record Place(Target target, RemoteKey key, Element held, long offset, TypeMap type, long bytes) {
  /** Names raw bytes of the library's own. */
  Place(Target target, RemoteKey key, long offset, long bytes) {
    this(target, key, Element.BYTE, offset, TypeMap.BYTES, bytes);
  }
}
