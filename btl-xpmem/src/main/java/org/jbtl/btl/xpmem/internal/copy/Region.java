package org.jbtl.btl.xpmem.internal.copy;

/** A reusable description of memory in a peer's address space. */
final class Region {
  long address;
  long length;
  boolean pooled;

  boolean closeable;
}
