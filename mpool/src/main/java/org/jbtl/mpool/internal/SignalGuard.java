package org.jbtl.mpool.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Gives the JVM back the signal handlers that a native library takes while the guard is open. The
 * JVM takes SIGSEGV routinely, and some libraries answer it by tearing themselves down.
 *
 * <p>One thread holds a guard at a time, so that none mistakes a library's handler for the JVM's.
 */
public final class SignalGuard implements AutoCloseable {
  /** HUP, INT, QUIT, ILL, ABRT, BUS, FPE, SEGV, USR2, PIPE and TERM. */
  private static final int[] SIGNALS = {1, 2, 3, 4, 6, 7, 8, 11, 12, 13, 15};

  /** Room for a {@code struct sigaction}, which starts with its handler. */
  private static final long ACTION_BYTES = 256;

  private static final ReentrantLock LOCK = new ReentrantLock();

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment actions = arena.allocate(ACTION_BYTES * (SIGNALS.length + 1), 16);

  public SignalGuard() {
    LOCK.lock();
    for (int i = 0; i < SIGNALS.length; i++) {
      Libc.sigaction(SIGNALS[i], 0, action(i));
    }
  }

  @Override
  public void close() {
    long current = action(SIGNALS.length);
    for (int i = 0; i < SIGNALS.length; i++) {
      Libc.sigaction(SIGNALS[i], 0, current);
      if (Raw.getLong(current) != Raw.getLong(action(i))) {
        Libc.sigaction(SIGNALS[i], action(i), 0);
      }
    }
    LOCK.unlock();
    arena.close();
  }

  private long action(int index) {
    return actions.address() + index * ACTION_BYTES;
  }
}
