package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/** One worker's recent calls of short collectives, in sets by form and root. */
public final class ScheduleCache {
  private static final int SETS = 64;
  private static final int WAYS = 8;
  private static final int SETS_PER_FORM = 5;

  /** A cycle of more calls than a set holds would otherwise evict each before its turn. */
  private static final int MISSES_PER_EVICTION = 16;

  /** Beyond this, planning costs nothing beside moving the data. */
  private static final long LONGEST_BLOCK = 64 * 1024;

  private final SchedulePool pool;
  private final @Nullable CachedCall[] calls = new CachedCall[SETS * WAYS];
  private int misses;

  ScheduleCache(SchedulePool pool) {
    this.pool = pool;
  }

  /**
   * Returns the entry for calls with these arguments, which may be new; or null if this call is not
   * to be cached. The arguments are unchecked, and must be all that the call's checks and its plan
   * depend on, apart from where its buffers lie. Of a buffer only the class counts.
   *
   * @param form tells the algorithms apart, as a small number
   */
  public @Nullable CachedCall find(
      Team team,
      int form,
      int root,
      @Nullable Object operator,
      @Nullable Object sent,
      long sentCount,
      @Nullable TypeMap sentType,
      @Nullable Object received,
      long receivedCount,
      @Nullable TypeMap receivedType) {
    if (!team.mayUseCache()) {
      return null;
    }
    Class<?> sentClass = classOf(sent);
    Class<?> receivedClass = classOf(received);
    int first = ((form * SETS_PER_FORM + root) & (SETS - 1)) * WAYS;
    int slot = first;
    for (; slot < first + WAYS; slot++) {
      CachedCall call = calls[slot];
      if (call == null) {
        break;
      }
      if (call.isFor(team, form, root, operator)
          && call.sent.matches(sentClass, sentCount, sentType)
          && call.received.matches(receivedClass, receivedCount, receivedType)) {
        return call;
      }
    }
    CachedCall call =
        isShort(sentCount, sentType) && isShort(receivedCount, receivedType)
            ? vacate(first, slot)
            : null;
    if (call != null) {
      call.assign(team, form, root, operator);
      call.sent.assign(sentClass, sentCount, sentType);
      call.received.assign(receivedClass, receivedCount, receivedType);
    }
    return call;
  }

  boolean mayEvict() {
    return ++misses % MISSES_PER_EVICTION == 0;
  }

  private @Nullable CachedCall vacate(int first, int unused) {
    boolean full = unused == first + WAYS;
    if (full && !mayEvict()) {
      return null;
    }
    int slot = full ? first + (misses / MISSES_PER_EVICTION & (WAYS - 1)) : unused;
    CachedCall call = calls[slot];
    if (call == null) {
      call = new CachedCall(pool);
      calls[slot] = call;
    }
    return call.isIdle() ? call : null;
  }

  private static @Nullable Class<?> classOf(@Nullable Object buffer) {
    return buffer == null ? null : buffer.getClass();
  }

  private static boolean isShort(long count, @Nullable TypeMap type) {
    return type == null || type.shortLength(count) <= LONGEST_BLOCK;
  }
}
