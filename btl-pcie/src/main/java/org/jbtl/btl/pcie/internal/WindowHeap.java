package org.jbtl.btl.pcie.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one rank's spare part of a window, first fit, in whole cache lines. Thread-safe, as an
 * arena may be closed on any thread.
 *
 * <p>It unmaps the window once it is closed and the last block is back, so a segment that outlives
 * its module never dangles.
 */
final class WindowHeap {
  private final Window window;
  private final TreeMap<Long, Long> holes = new TreeMap<>();
  private int users = 1;
  private boolean closed;

  WindowHeap(Window window, long address, long length) {
    this.window = window;
    holes.put(address, length & -AreaLayout.LINE);
  }

  /** Returns zeroed memory that lives as long as {@code arena}, or null if there is no room. */
  @Nullable MemorySegment allocate(long size, Arena arena) {
    long length = (size + AreaLayout.LINE - 1) & -AreaLayout.LINE;
    long address = size > window.size() ? 0 : take(length);
    if (address == 0) {
      return null;
    }
    MemorySegment memory;
    try {
      memory =
          MemorySegment.ofAddress(address).reinterpret(size, arena, _ -> give(address, length));
    } catch (RuntimeException unusableArena) {
      give(address, length);
      throw unusableArena;
    }
    return memory.fill((byte) 0);
  }

  synchronized void close() {
    holes.clear();
    closed = true;
    leave();
  }

  private synchronized long take(long length) {
    Map.Entry<Long, Long> hole = holes.firstEntry();
    while (hole != null && hole.getValue() < length) {
      hole = holes.higherEntry(hole.getKey());
    }
    if (hole == null) {
      return 0;
    }
    holes.remove(hole.getKey());
    if (hole.getValue() > length) {
      holes.put(hole.getKey() + length, hole.getValue() - length);
    }
    users++;
    return hole.getKey();
  }

  private synchronized void give(long address, long length) {
    if (!closed) {
      Long after = holes.remove(address + length);
      long end = address + length + (after == null ? 0 : after);
      Map.Entry<Long, Long> before = holes.lowerEntry(address);
      long start = address;
      if (before != null && before.getKey() + before.getValue() == address) {
        start = before.getKey();
      }
      holes.put(start, end - start);
    }
    leave();
  }

  private void leave() {
    if (--users == 0) {
      window.close();
    }
  }
}
