package org.jbtl.mpool.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Counts the uses of one arena's memory, and has its close refused while there are any. Only the
 * first use must come from the thread that a confined arena belongs to, so any thread can advance
 * an operation that the owner has started. Thread-safe.
 */
public final class ArenaUses {
  private static final Class<?> AUTOMATIC = Arena.ofAuto().scope().getClass();
  private static final Class<?> BUFFER = MemorySegment.ofArray(new byte[0]).scope().getClass();
  private static final Class<?> GLOBAL = MemorySegment.NULL.scope().getClass();
  private static final Class<?> GLOBAL_ARENA = Arena.global().scope().getClass();

  private static final Map<Scope, ArenaUses> BY_SCOPE = new WeakHashMap<>();

  private int uses;

  private ArenaUses() {}

  /** Returns whether a program can end the scope while its memory is still reachable. */
  public static boolean isCloseable(Scope scope) {
    Class<?> kind = scope.getClass();
    return kind != AUTOMATIC && kind != BUFFER && kind != GLOBAL && kind != GLOBAL_ARENA;
  }

  /** Returns the count for a scope that {@linkplain #isCloseable can be closed}. */
  public static ArenaUses of(Scope scope) {
    synchronized (BY_SCOPE) {
      ArenaUses known = BY_SCOPE.get(scope);
      if (known == null) {
        known = new ArenaUses();
        BY_SCOPE.put(scope, known);
      }
      return known;
    }
  }

  /**
   * Begins a use. The scope is passed again because a field would keep it in the table for ever.
   *
   * @throws IllegalStateException if the arena is closed
   * @throws WrongThreadException if it is unused, and confined to another thread
   */
  public synchronized void acquire(Scope scope) {
    if (uses == 0) {
      ScopeLock.acquire(scope);
    }
    uses++;
  }

  public synchronized void release(Scope scope) {
    if (--uses == 0) {
      ScopeLock.release(scope);
    }
  }
}
