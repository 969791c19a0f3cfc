package org.jbtl.btl.pcie.internal;

import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Pieces;

/** A range of one rank's memory, in the terms in which a peer's driver addresses it. Reusable. */
final class Region {
  long address;
  long length;
  long handle;

  /** Returns one for each range that a transfer can have on a side. */
  static Region[] forTransfer() {
    Region[] regions = new Region[Transfer.MAX_RANGES];
    for (int i = 0; i < regions.length; i++) {
      regions[i] = new Region();
    }
    return regions;
  }

  /** Returns the remote address of a piece of a transfer whose remote ranges are {@code all}. */
  static long addressOf(Pieces piece, Transfer transfer, Region[] all) {
    int index = piece.remoteIndex();
    return all[index].address + piece.remoteOffset() - transfer.remoteOffset(index);
  }

  void set(Region other) {
    address = other.address;
    length = other.length;
    handle = other.handle;
  }
}
