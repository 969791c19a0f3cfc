package org.jbtl.engine.internal.op;

import java.lang.foreign.Arena;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One thread's room for data that a kernel cannot use where it lies. */
final class Scratch {
  static final int LEFT = 0;
  static final int RIGHT = 1;
  static final int APART = 2;

  /** Small enough to stay in the first-level cache beside its operands. */
  static final int BLOCK_BYTES = 8 * 1024;

  private static final ThreadLocal<Scratch> CURRENT = new ThreadLocal<>();

  private final @Nullable Span[] offHeap = new Span[APART + 1];
  private final Map<Class<?>, Span> arrays = new HashMap<>();

  private Scratch() {}

  static Scratch current() {
    Scratch scratch = CURRENT.get();
    if (scratch == null) {
      scratch = new Scratch();
      CURRENT.set(scratch);
    }
    return scratch;
  }

  /** Returns at least {@code bytes} of native memory for one of the three roles. */
  Span offHeap(int role, long bytes) {
    Span room = offHeap[role];
    if (room == null || room.size() < bytes) {
      room = Span.of(Arena.ofAuto().allocate(Math.max(BLOCK_BYTES, 2 * bytes), 64));
      offHeap[role] = room;
    }
    return room;
  }

  /** Returns one block as an array of this class, whose elements take {@code width} bytes. */
  Span onHeap(Class<?> arrayClass, int width) {
    Span room = arrays.get(arrayClass);
    if (room == null) {
      room = Span.of(Array.newInstance(arrayClass.componentType(), BLOCK_BYTES / width));
      arrays.put(arrayClass, room);
    }
    return room;
  }
}
