package org.jbtl.btl.internal;

import org.jbtl.btl.Counter;
import org.jbtl.mpool.RegistrationCache.Event;

/** The counters under which every transport shows what its registration cache does. */
public final class CacheCounters {
  private static final Counter HITS = Counter.named("rcache_hits");
  private static final Counter MISSES = Counter.named("rcache_misses");
  private static final Counter EVICTIONS = Counter.named("rcache_evictions");
  private static final Counter INVALIDATIONS = Counter.named("rcache_invalidations");
  private static final Counter REFUSALS = Counter.named("rcache_refusals");

  private CacheCounters() {}

  public static Counter of(Event event) {
    return switch (event) {
      case HIT -> HITS;
      case MISS -> MISSES;
      case EVICTION -> EVICTIONS;
      case INVALIDATION -> INVALIDATIONS;
      case REFUSAL -> REFUSALS;
    };
  }
}
