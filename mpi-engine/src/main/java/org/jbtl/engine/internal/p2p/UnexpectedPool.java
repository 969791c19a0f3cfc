package org.jbtl.engine.internal.p2p;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Spare messages by size, so that a receiver that runs a little behind allocates nothing. */
final class UnexpectedPool {
  private static final int SMALLEST_SHIFT = 4;
  private static final int SPARE_BYTES_PER_SIZE = 1 << 20;
  private static final int MOST_SPARES_PER_SIZE = 4096;

  private final List<ArrayDeque<UnexpectedMessage>> spares = new ArrayList<>();

  UnexpectedMessage take(Lane lane, long bytes) {
    int size = sizeClass(bytes);
    UnexpectedMessage early = size < spares.size() ? spares.get(size).poll() : null;
    if (early == null) {
      early = new UnexpectedMessage(lane, 1 << (size + SMALLEST_SHIFT));
    }
    early.lane = lane;
    early.stored = 0;
    return early;
  }

  void recycle(UnexpectedMessage early) {
    long bytes = early.storage.size();
    int size = sizeClass(bytes);
    while (spares.size() <= size) {
      spares.add(new ArrayDeque<>());
    }
    if (spares.get(size).size() < Math.min(MOST_SPARES_PER_SIZE, SPARE_BYTES_PER_SIZE / bytes)) {
      spares.get(size).push(early);
    }
  }

  private static int sizeClass(long bytes) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, bytes - 1) >>> SMALLEST_SHIFT);
  }
}
