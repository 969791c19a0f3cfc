package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jbtl.btl.Counters;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.CudaPointers;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.SignalGuard;
import org.jspecify.annotations.Nullable;

/**
 * An open device and its registrations, shared by every module of this process that uses the device
 * with the same settings, and closed when the last of them lets go. Thread-safe.
 */
public final class Domain {

  private static final long GPU_PAGE = 64 << 10;
  private static final AtomicLong UNSHARED = new AtomicLong();
  private static final Map<String, Domain> OPEN = new HashMap<>();

  private final String identity;
  private final Libfabric library;
  private final Fids fids;
  private final long rules;

  private final Registrar registrar;
  private final Lifetimes lifetimes = new Lifetimes();
  private final boolean globalIsPermanent;
  private final RegistrationCache<Region> cache;
  private final boolean caching;

  private int references;
  final long fabric;
  final long fid;

  private Domain(
      String identity,
      Device device,
      Fids fids,
      RegistrationCache.Limits limits,
      boolean globalIsPermanent)
      throws UnavailableException {
    this.identity = identity;
    this.library = device.library();
    this.fids = fids;
    this.rules = device.domainAttribute("mr_mode");
    this.caching = limits.stale() > 0;
    this.globalIsPermanent = globalIsPermanent;
    try (Arena arena = Arena.ofConfined();
        SignalGuard _ = new SignalGuard()) {
      long out = Struct.allocate(arena);
      library.check(
          "fi_fabric", library.exported("fi_fabric").call(device.part("fabric_attr"), out, 0));
      fabric = fids.keep(Raw.getLong(out));
    }
    long fabricOps = Struct.FID_FABRIC.get(fabric, "ops");
    fid =
        fids.open(
            "fi_domain", Struct.FI_OPS_FABRIC.function(fabricOps, "domain"), fabric, device.info);
    registrar = new Registrar(device, fid);
    cache = new RegistrationCache<>(registrar, limits);
  }

  /**
   * Takes a reference to the device's domain, opening it if need be.
   *
   * @param globalIsPermanent whether host memory of the global scope is known never to be unmapped
   */
  public static Domain acquire(
      Device device, RegistrationCache.Limits limits, boolean globalIsPermanent)
      throws UnavailableException {
    String identity =
        String.join(
            " ",
            device.library().toString(),
            device.toString(),
            device.dialect(),
            Long.toHexString(device.capabilities()),
            Boolean.toString(globalIsPermanent),
            // Registrations that belong to one endpoint cannot be shared.
            Long.toString(
                (device.domainAttribute("mr_mode") & Fi.MR_ENDPOINT) == 0
                    ? 0
                    : UNSHARED.incrementAndGet()),
            limits.soft() + "/" + limits.hard() + "/" + limits.stale() + "/" + limits.bytes());
    synchronized (OPEN) {
      Domain domain = OPEN.get(identity);
      if (domain == null) {
        Fids fids = new Fids(device.library());
        try {
          domain = new Domain(identity, device, fids, limits, globalIsPermanent);
        } finally {
          if (domain == null) {
            fids.close();
          }
        }
        OPEN.put(identity, domain);
      }
      domain.references++;
      return domain;
    }
  }

  /**
   * Drops a reference. The last one closes the domain, unless something that was opened on it is
   * still open: it then stays whole, for the next {@link #acquire}.
   */
  public void release() {
    synchronized (OPEN) {
      if (--references > 0) {
        return;
      }
      synchronized (this) {
        cache.flush();
        int status = fids.close();
        if (status != 0) {
          Log.debug(identity + " stays open: " + library.describe(status));
        }
        if (!fids.holds(fid)) {
          OPEN.remove(identity);
        }
      }
    }
  }

  public Libfabric library() {
    return library;
  }

  /** Returns whether a local operation on {@code memory} needs it registered. */
  public boolean needsDescriptor(Span memory) {
    return (rules & Fi.MR_LOCAL) != 0 || !memory.isNative();
  }

  /** Returns whether the device can work on {@code memory} where it lies. */
  public boolean reaches(Span memory) {
    return memory.isNative() || (memory.isDevice() && registrar.reachesGpus());
  }

  /** Returns whether local operations on host memory can do without a registration each. */
  public boolean isCheapToUse() {
    return caching || (rules & Fi.MR_LOCAL) == 0;
  }

  /**
   * Registers the transport's own buffers, outside the cache.
   *
   * @param access libfabric's access bits
   */
  public synchronized Region pin(MemorySegment memory, long access) throws UnavailableException {
    Region region = registrar.registerOnHost(memory.address(), memory.byteSize(), access);
    if (region == null && cache.idleCount() > 0) {
      cache.flush();
      region = registrar.registerOnHost(memory.address(), memory.byteSize(), access);
    }
    if (region == null) {
      throw new UnavailableException(
          "fi_mr_regattr failed for "
              + memory.byteSize()
              + " bytes: "
              + registrar.lastRefusal()
              + "; check the limit on locked memory (ulimit -l)");
    }
    return region;
  }

  /** Undoes {@link #pin}. */
  public synchronized void unpin(Region region) {
    registrar.deregister(region);
  }

  /**
   * Returns a registration from the cache for memory that the device {@link #reaches}, or null if
   * there is none to be had. {@code READ} allows data to leave the memory and {@code WRITE} allows
   * it to arrive, at this side's request or a peer's.
   */
  public synchronized @Nullable Entry<Region> borrow(
      Span memory, Access access, Counters counters) {
    return borrow(memory, lifetimes.of(memory, globalIsPermanent), access, counters);
  }

  /**
   * As {@link #borrow}, for memory whose key peers get. If they may write and its arena can be
   * closed, the registration is not kept for reuse, so that the device refuses a write that comes
   * too late.
   */
  public synchronized @Nullable Entry<Region> expose(
      Span memory, Access access, Counters counters) {
    boolean reusable = access == Access.READ || !memory.isCloseable();
    return borrow(
        memory, reusable ? lifetimes.of(memory, globalIsPermanent) : null, access, counters);
  }

  private @Nullable Entry<Region> borrow(
      Span memory, MemorySegment.@Nullable Scope lifetime, Access access, Counters counters) {
    registrar.counters = counters;
    registrar.onGpu = memory.isDevice();
    long start = memory.address();
    long end = start + memory.size();
    if (memory.isDevice()) {
      long first = CudaPointers.allocationStart(start);
      end =
          Math.max(
              end,
              Math.min(
                  (end + GPU_PAGE - 1) & -GPU_PAGE, first + CudaPointers.allocationSize(start)));
      start = Math.max(start & -GPU_PAGE, first);
    }
    return cache.acquire(start, end - start, lifetime, access);
  }

  /** Undoes {@link #borrow}. */
  public synchronized void giveBack(Entry<Region> entry, Counters counters) {
    registrar.counters = counters;
    cache.release(entry);
  }

  /** Deregisters memory that has been freed. */
  public synchronized void sweep(Counters counters) {
    registrar.counters = counters;
    cache.sweep();
  }

  synchronized void onEndpointOpened(long endpoint) {
    registrar.bindTo(endpoint);
  }

  synchronized void onEndpointClosing() {
    registrar.closeBoundRegions();
  }
}
