package org.jbtl.engine.internal.coll;

import java.lang.foreign.Arena;
import java.util.Arrays;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One schedule's temporary memory, outside the heap, which the next call finds ready. */
final class Scratch {
  /** A larger area is freed when its call ends, without waiting for the collector. */
  private static final long LARGEST_KEPT = 16 << 20;

  private static final int ALIGNMENT = 64;

  private Packed[] areas = {};
  private int taken;
  private long kept;
  private @Nullable Arena oversized;

  /** Returns an area of at least {@code bytes}, with any contents, until {@link #reset}. */
  Packed take(long bytes) {
    if (taken == areas.length) {
      areas = Arrays.copyOf(areas, taken + 1);
      areas[taken] = new Packed(new Span(), null);
    }
    return reserve(areas[taken++], bytes);
  }

  /** Makes sure that an area from {@link #take} holds {@code bytes}; its contents may be lost. */
  Packed reserve(Packed area, long bytes) {
    if (area.span().size() < bytes) {
      grow(area.span(), bytes);
    }
    return area;
  }

  /** Takes all areas back, and returns how many bytes they hold on to. */
  long reset() {
    taken = 0;
    if (oversized != null) {
      discard();
    }
    return kept;
  }

  boolean isWithin(long bytes) {
    return kept <= bytes && oversized == null;
  }

  /** Gives all memory up. */
  void discard() {
    for (Packed area : areas) {
      area.span().clear();
    }
    kept = 0;
    if (oversized != null) {
      oversized.close();
      oversized = null;
    }
  }

  private void grow(Span area, long bytes) {
    try {
      if (bytes > LARGEST_KEPT) {
        if (oversized == null) {
          oversized = Arena.ofShared();
        }
        // By address: the schedule outlives every use, so nothing need hold the arena open.
        area.wrapAddress(oversized.allocate(bytes, ALIGNMENT).address(), bytes);
      } else {
        long before = area.size();
        long rounded = Long.highestOneBit(Math.max(bytes, ALIGNMENT) * 2 - 1);
        area.wrap(Arena.ofAuto().allocate(rounded, ALIGNMENT));
        kept += rounded - before;
      }
    } catch (OutOfMemoryError e) {
      throw new MpiError(
          ErrorClass.NO_MEM, "no room for the " + bytes + " bytes that the collective needs", e);
    }
  }
}
