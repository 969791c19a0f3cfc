package org.jbtl.mpool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import org.jbtl.mpool.internal.FreeRuns;
import org.jbtl.mpool.internal.Pages;
import org.jbtl.mpool.internal.PoolFile;
import org.jbtl.mpool.internal.Raw;

/**
 * Cuts the pool's file into zeroed blocks. Up to half a page, a block is a slot in a page of slots
 * of one size, a power of two; above that it is a run of pages. Thread-safe.
 *
 * <p>Freed runs can be kept warm for a while, since clearing a page costs a fraction of faulting a
 * new one in, here and again in each peer.
 */
final class PoolBlocks {
  static final int CACHE_LINE = 64;
  static final long MOST_WARM_BYTES = 320 << 20;

  private static final class Slab {
    final long page;
    final BitSet taken = new BitSet();

    Slab(long page) {
      this.page = page;
    }
  }

  /** A stack, so the runs that a program can do without sink to the bottom. */
  private static final class WarmRuns {
    final ArrayDeque<Long> addresses = new ArrayDeque<>();

    /** How many, from the bottom, have lain here since the last {@link #coolUnused}. */
    int unused;
  }

  private final PoolFile file;
  private final FreeRuns holes;
  private final Map<Long, WarmRuns> warmByLength = new HashMap<>();
  private final Map<Long, Slab> slabsByPage = new HashMap<>();
  private final List<SequencedSet<Slab>> openSlabsByShift = new ArrayList<>();
  private long warmBytes;

  PoolBlocks(PoolFile file) {
    this.file = file;
    this.holes = new FreeRuns(file.base() + Pages.SIZE, file.size() - Pages.SIZE);
    for (int shift = 0; 1L << shift < Pages.SIZE; shift++) {
      openSlabsByShift.add(new LinkedHashSet<>());
    }
  }

  /** Returns how much of the pool a block of {@code bytes} takes. */
  static long footprint(long bytes) {
    return bytes > Pages.SIZE / 2
        ? Pages.ceil(bytes)
        : Long.highestOneBit(2 * Math.max(bytes, CACHE_LINE) - 1);
  }

  /** Returns the address of a zeroed block, or 0 if the pool has no room. */
  long allocate(long bytes) {
    if (bytes > file.size()) {
      return 0;
    }
    long length = footprint(bytes);
    long used = length < Pages.SIZE ? takeSlot(length) : takeWarm(length);
    if (used == 0) {
      return length < Pages.SIZE ? 0 : takeHole(length);
    }
    Raw.ALL.asSlice(used, length).fill((byte) 0);
    return used;
  }

  synchronized void free(long address, long bytes, boolean keepWarm) {
    long length = footprint(bytes);
    if (length < Pages.SIZE) {
      freeSlot(address, length, keepWarm);
    } else {
      freeRun(address, length, keepWarm);
    }
  }

  synchronized boolean hasWarmRuns() {
    return warmBytes > 0;
  }

  /** Gives the system the pages of the runs that have been warm and unused since the last call. */
  synchronized void coolUnused() {
    for (Map.Entry<Long, WarmRuns> entry : warmByLength.entrySet()) {
      WarmRuns runs = entry.getValue();
      for (int i = 0; i < runs.unused; i++) {
        freeRun(runs.addresses.removeLast(), entry.getKey(), false);
        warmBytes -= entry.getKey();
      }
      runs.unused = runs.addresses.size();
    }
    warmByLength.values().removeIf(runs -> runs.unused == 0);
  }

  private synchronized long takeSlot(long length) {
    SequencedSet<Slab> open = openSlabs(length);
    if (open.isEmpty()) {
      long warm = takeWarm(Pages.SIZE);
      long page = warm == 0 ? takeHole(Pages.SIZE) : warm;
      if (page == 0) {
        return 0;
      }
      open.add(new Slab(page));
      slabsByPage.put(page, open.getFirst());
    }
    Slab slab = open.getFirst();
    int slot = slab.taken.nextClearBit(0);
    slab.taken.set(slot);
    if (slab.taken.nextClearBit(slot) * length == Pages.SIZE) {
      open.remove(slab);
    }
    return slab.page + slot * length;
  }

  private void freeSlot(long address, long length, boolean keepWarm) {
    Slab slab = Objects.requireNonNull(slabsByPage.get(Pages.floor(address)));
    SequencedSet<Slab> open = openSlabs(length);
    slab.taken.clear((int) ((address - slab.page) / length));
    open.add(slab);
    if (slab.taken.isEmpty() && open.size() > 1) {
      open.remove(slab);
      slabsByPage.remove(slab.page);
      freeRun(slab.page, Pages.SIZE, keepWarm);
    }
  }

  private SequencedSet<Slab> openSlabs(long length) {
    return openSlabsByShift.get(Long.numberOfTrailingZeros(length));
  }

  private synchronized long takeWarm(long length) {
    WarmRuns runs = warmByLength.get(length);
    if (runs == null || runs.addresses.isEmpty()) {
      return 0;
    }
    warmBytes -= length;
    runs.unused = Math.min(runs.unused, runs.addresses.size() - 1);
    return runs.addresses.pop();
  }

  private synchronized long takeHole(long length) {
    long address = holes.take(length);
    while (address == 0 && warmBytes > 0) {
      coolUnused();
      address = holes.take(length);
    }
    return address;
  }

  private void freeRun(long address, long length, boolean keepWarm) {
    if (keepWarm && warmBytes + length <= MOST_WARM_BYTES) {
      warmByLength.computeIfAbsent(length, _ -> new WarmRuns()).addresses.push(address);
      warmBytes += length;
    } else {
      file.discard(address, length);
      holes.add(address, length);
    }
  }
}
