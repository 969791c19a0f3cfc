package org.jbtl.btl.xpmem.internal.copy;

/** The values of {@code btl_xpmem_single_copy}. */
enum Choice {
  AUTO,
  MAPPED,
  XPMEM,
  CMA,
  NONE;

  boolean allows(Choice mechanism) {
    return this == AUTO || this == mechanism;
  }

  boolean isForced() {
    return this != AUTO && this != NONE;
  }
}
