package org.jbtl.btl;

import java.util.List;
import org.jbtl.btl.internal.CacheCounters;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Driver;
import org.jbtl.mpool.RegistrationCache.Event;
import org.jspecify.annotations.Nullable;

/**
 * The limits of a component's {@link RegistrationCache}, as parameters named {@code
 * btl_NAME_rcache_...}. Immutable and thread-safe.
 */
public final class CacheParameters {
  private static final int MOST = 1 << 24;

  private final Parameter<Integer> soft;
  private final Parameter<Integer> hard;
  private final Parameter<Integer> stale;
  private final Parameter<Long> bytes;

  /** Declares the parameters of {@code component}, with these defaults. */
  public CacheParameters(String component, RegistrationCache.Limits defaults) {
    String prefix = "btl_" + component + "_rcache_";
    soft =
        Parameter.integer(
            prefix + "soft_limit",
            defaults.soft(),
            0,
            MOST,
            "Registrations above which none is kept for reuse.");
    hard =
        Parameter.integer(
            prefix + "hard_limit",
            defaults.hard(),
            1,
            MOST,
            "Most registrations, in use or not; past it, data takes another path.");
    stale =
        Parameter.integer(
            prefix + "stale_limit",
            defaults.stale(),
            0,
            MOST,
            "Most unused registrations that are kept for reuse; 0 keeps none.");
    bytes =
        Parameter.size(
            prefix + "byte_limit",
            defaults.bytes(),
            0,
            1L << 50,
            "Registered bytes above which no registration is kept for reuse.");
  }

  /** Returns the declarations, for {@link BtlComponent#parameters()}. */
  public List<Parameter<?>> all() {
    return List.of(soft, hard, stale, bytes);
  }

  /**
   * Returns a new cache with the limits that {@code values} give. It counts into {@code counters}
   * as {@code rcache_hits}, {@code _misses}, {@code _evictions}, {@code _invalidations} and {@code
   * _refusals}.
   */
  public <H> RegistrationCache<H> open(Parameters values, Driver<H> driver, Counters counters) {
    return new RegistrationCache<>(
        new Counting<>(driver, counters),
        new RegistrationCache.Limits(
            values.get(soft), values.get(hard), values.get(stale), values.get(bytes)));
  }

  private record Counting<H>(Driver<H> driver, Counters counters) implements Driver<H> {
    @Override
    public @Nullable H register(long address, long length, Access access) {
      return driver.register(address, length, access);
    }

    @Override
    public long granule() {
      return driver.granule();
    }

    @Override
    public void deregister(H handle) {
      driver.deregister(handle);
    }

    @Override
    public void onEvent(Event event) {
      counters.increment(CacheCounters.of(event));
      driver.onEvent(event);
    }
  }
}
