package org.jbtl.mpool.internal;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the segment that begins at some place in an array without allocating, by remembering recent
 * answers until the next collection. Threads share the table without locks: a lost update only
 * costs a new segment.
 */
final class ArrayTails {
  private static final int SLOT_BITS = 12;
  private static final int WAYS = 4;
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private record Tail(Object array, long offset, MemorySegment segment) {}

  private static final class Entry extends WeakReference<@Nullable Tail> {
    Entry(@Nullable Tail tail) {
      super(tail);
    }
  }

  private static final Entry[] TABLE = new Entry[(1 << SLOT_BITS) + WAYS];

  static {
    Arrays.fill(TABLE, new Entry(null));
  }

  private ArrayTails() {}

  /** Returns all of a primitive array, but not of a {@code boolean[]}, from an offset in bytes. */
  @SuppressWarnings("ReferenceEquality") // arrays have no other equality
  static MemorySegment of(Object array, long offset) {
    int home = (int) (((System.identityHashCode(array) + offset) * SCATTER) >>> -SLOT_BITS);
    int vacant = home;
    for (int slot = home; slot < home + WAYS; slot++) {
      Tail tail = TABLE[slot].get();
      if (tail == null) {
        vacant = slot;
      } else if (tail.array == array && tail.offset == offset) {
        return tail.segment;
      }
    }
    MemorySegment segment = HeapArrays.segmentOf(array).asSlice(offset);
    TABLE[vacant] = new Entry(new Tail(array, offset, segment));
    return segment;
  }
}
