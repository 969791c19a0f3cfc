package org.jbtl.mpi.internal.p2p;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Spare arrivals by size, so that a receiver that runs a little behind allocates nothing. */
final class ArrivalPool {
  private static final int SMALLEST_SHIFT = 4;
  private static final int SPARE_BYTES_PER_SIZE = 1 << 20;
  private static final int MOST_SPARES_PER_SIZE = 4096;

  private final List<ArrayDeque<Arrival>> spares = new ArrayList<>();

  Arrival take(Link link, long bytes) {
    int size = sizeClass(bytes);
    Arrival arrival = size < spares.size() ? spares.get(size).poll() : null;
    if (arrival == null) {
      arrival = new Arrival(link, 1 << (size + SMALLEST_SHIFT));
    }
    arrival.link = link;
    arrival.stored = 0;
    return arrival;
  }

  void recycle(Arrival arrival) {
    long bytes = arrival.storage.size();
    int size = sizeClass(bytes);
    while (spares.size() <= size) {
      spares.add(new ArrayDeque<>());
    }
    if (spares.get(size).size() < Math.min(MOST_SPARES_PER_SIZE, SPARE_BYTES_PER_SIZE / bytes)) {
      spares.get(size).push(arrival);
    }
  }

  private static int sizeClass(long bytes) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, bytes - 1) >>> SMALLEST_SHIFT);
  }
}
