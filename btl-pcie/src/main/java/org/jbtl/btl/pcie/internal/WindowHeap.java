package org.jbtl.btl.pcie.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jbtl.mpool.internal.FreeRuns;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one rank's spare part of a window, in whole cache lines. Thread-safe, as an arena may
 * be closed on any thread.
 *
 * <p>It unmaps the window once it is closed and the last block is back, so a segment that outlives
 * its module never dangles.
 */
final class WindowHeap {
  private final Window window;
  private final FreeRuns holes;
  private int users = 1;
  private boolean closed;

  WindowHeap(Window window, long address, long length) {
    this.window = window;
    this.holes = new FreeRuns(address, length & -AreaLayout.LINE);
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
    closed = true;
    leave();
  }

  private synchronized long take(long length) {
    long address = closed ? 0 : holes.take(length);
    if (address != 0) {
      users++;
    }
    return address;
  }

  private synchronized void give(long address, long length) {
    holes.add(address, length);
    leave();
  }

  private void leave() {
    if (--users == 0) {
      window.close();
    }
  }
}
