package org.jbtl.btl.pcie.internal;

import org.jbtl.btl.UnavailableException;

/**
 * How a job's ranks divide a window. It follows from sizes alone, so they agree without talking.
 * Offsets count from the start of the window.
 *
 * <pre>
 *  window   the {@link Lease} table, then one equal slice for each rank
 *  slice    an area for each other rank, in about half of it at most; then the rank's heap
 * </pre>
 */
record WindowLayout(int ranks, long sliceBytes, AreaLayout layout) {
  private static final int PAGE = 4096;

  static WindowLayout of(Window window, int ranks, AreaLayout wanted) throws UnavailableException {
    long slice = ((window.size() - tableBytes(ranks)) / ranks) & -PAGE;
    int areas = Math.max(1, ranks - 1);
    AreaLayout layout = wanted.shrunkTo(slice / 2 / areas);
    if (layout.bytes() * areas > slice) {
      throw new UnavailableException(
          window
              + " is too small: it has "
              + window.size()
              + " bytes, and "
              + ranks
              + " ranks need at least "
              + (tableBytes(ranks) + ranks * wholePages(layout.bytes() * areas)));
    }
    return new WindowLayout(ranks, slice, layout);
  }

  /** Returns the offset of the area in which {@code owner} hears from {@code writer}. */
  long area(int owner, int writer) {
    return slice(owner) + (writer < owner ? writer : writer - 1) * layout.bytes();
  }

  long heap(int owner) {
    return slice(owner) + sliceBytes - heapBytes();
  }

  long heapBytes() {
    return sliceBytes - wholePages((ranks - 1) * layout.bytes());
  }

  private long slice(int owner) {
    return tableBytes(ranks) + owner * sliceBytes;
  }

  private static long tableBytes(int ranks) {
    return wholePages(Lease.bytes(ranks));
  }

  private static long wholePages(long bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }
}
