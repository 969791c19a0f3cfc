package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.btl.Counters;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.CacheCounters;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.MemoryKind;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.SignalGuard;
import org.jspecify.annotations.Nullable;

/**
 * An open device and its registrations, shared by every module of this process that uses the device
 * with the same settings, and closed when the last of them lets go. Thread-safe.
 */
public final class Domain {
  private static final int HOST = -1;
  private static final long ATTRIBUTES_BYTES = 2L * Struct.ROOM;
  private static final long ACCESS = Struct.FI_MR_ATTR.offsetOf("access");
  private static final long REQUESTED_KEY = Struct.FI_MR_ATTR.offsetOf("requested_key");
  private static final long IFACE = Struct.FI_MR_ATTR.offsetOf("iface");
  private static final long DEVICE = Struct.FI_MR_ATTR.offsetOf("device");
  private static final long DESCRIPTOR = Struct.FID_MR.offsetOf("mem_desc");
  private static final long KEY = Struct.FID_MR.offsetOf("key");
  private static final Map<String, Domain> OPEN = new HashMap<>();

  private final String identity;
  private final Libfabric library;
  private final Fids fids;
  private final long rules;
  private final long capabilities;
  private final long keyMask;
  private final NativeFunction regattr;
  private final MemorySegment scratch = Arena.ofAuto().allocate(ATTRIBUTES_BYTES, Long.BYTES);
  private final Entropy entropy = new Entropy();
  private final Registrar registrar = new Registrar();
  private final RegistrationCache<Region> cache;
  private final boolean caching;
  private @Nullable NativeFunction closeRegion;
  private int lastRefusal;
  private int references;
  final long fabric;
  final long fid;

  private Domain(String identity, Device device, Fids fids, RegistrationCache.Limits limits)
      throws UnavailableException {
    this.identity = identity;
    this.library = device.library();
    this.fids = fids;
    this.rules = device.domainAttribute("mr_mode");
    this.capabilities = device.capabilities();
    long keyBytes = Math.clamp(device.domainAttribute("mr_key_size"), 1, Long.BYTES);
    this.keyMask = Long.MAX_VALUE >>> (Long.SIZE - Byte.SIZE * keyBytes);
    this.cache = new RegistrationCache<>(registrar, limits);
    this.caching = limits.stale() > 0;
    long out = scratch.address() + Struct.ROOM;
    try (SignalGuard _ = new SignalGuard()) {
      library.check(
          "fi_fabric", library.exported("fi_fabric").call(device.part("fabric_attr"), out, 0));
    }
    fabric = fids.keep(Raw.getLong(out));
    long fabricOps = Struct.FID_FABRIC.get(fabric, "ops");
    fid =
        fids.open(
            "fi_domain", Struct.FI_OPS_FABRIC.function(fabricOps, "domain"), fabric, device.info);
    regattr = Struct.FI_OPS_MR.function(Struct.FID_DOMAIN.get(fid, "mr"), "regattr");
    Struct.FI_MR_ATTR.set(scratch.address(), "mr_iov", out + Long.BYTES);
    Struct.FI_MR_ATTR.set(scratch.address(), "iov_count", 1);
  }

  /** Takes a reference to the device's domain, opening it if need be. */
  public static Domain acquire(Device device, RegistrationCache.Limits limits)
      throws UnavailableException {
    String identity =
        String.join(
            " ",
            device.library().toString(),
            device.toString(),
            device.dialect(),
            Long.toHexString(device.capabilities()),
            limits.soft() + "/" + limits.hard() + "/" + limits.stale() + "/" + limits.bytes());
    synchronized (OPEN) {
      Domain domain = OPEN.get(identity);
      if (domain == null) {
        Fids fids = new Fids(device.library());
        try {
          domain = new Domain(identity, device, fids, limits);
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
    return memory.isNative() || (memory.isDevice() && (capabilities & Fi.HMEM) != 0);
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
    Region region = register(memory.address(), memory.byteSize(), access, HOST);
    if (region == null && cache.idleCount() > 0) {
      cache.flush();
      region = register(memory.address(), memory.byteSize(), access, HOST);
    }
    if (region == null) {
      throw new UnavailableException(
          "fi_mr_regattr failed for "
              + memory.byteSize()
              + " bytes: "
              + library.describe(lastRefusal)
              + "; check the limit on locked memory (ulimit -l)");
    }
    return region;
  }

  /** Undoes {@link #pin}. */
  public synchronized void unpin(Region region) {
    if (closeRegion == null) {
      closeRegion = NativeFunction.at(Fids.closerOf(region.fid()));
    }
    int status = (int) closeRegion.call(region.fid(), 0, 0);
    if (status != 0) {
      Log.debug("cannot close a registration: " + library.describe(status));
    }
  }

  /**
   * Returns a registration from the cache for memory that the device {@link #reaches}, or null if
   * there is none to be had. {@code READ} allows data to leave the memory and {@code WRITE} allows
   * it to arrive, at this side's request or a peer's.
   */
  public synchronized @Nullable Entry<Region> borrow(
      Span memory, Access access, Counters counters) {
    return borrow(memory, memory.scope(), access, counters);
  }

  /**
   * As {@link #borrow}, for memory whose key peers get. If they may write and its arena can be
   * closed, the registration is not kept for reuse, so that the device refuses a write that comes
   * too late.
   */
  public synchronized @Nullable Entry<Region> expose(
      Span memory, Access access, Counters counters) {
    boolean reusable = access == Access.READ || !memory.isCloseable();
    return borrow(memory, reusable ? memory.scope() : null, access, counters);
  }

  private @Nullable Entry<Region> borrow(
      Span memory, MemorySegment.@Nullable Scope lifetime, Access access, Counters counters) {
    registrar.counters = counters;
    registrar.deviceAddress = memory.isDevice() ? memory.address() : 0;
    return cache.acquire(memory.address(), memory.size(), lifetime, access);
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

  private @Nullable Region register(long address, long length, long access, int gpu) {
    long attributes = scratch.address();
    long out = attributes + Struct.ROOM;
    Request.setVector(out + Long.BYTES, address, length);
    // A provider may refuse rights that it has no operation for.
    Raw.putLong(attributes + ACCESS, access & (capabilities | Fi.SEND | Fi.RECV));
    boolean ours = (rules & Fi.MR_PROV_KEY) == 0;
    Raw.putLong(attributes + REQUESTED_KEY, ours ? entropy.nextLong() & keyMask : 0);
    Raw.putInt(attributes + IFACE, gpu == HOST ? 0 : Fi.HMEM_CUDA);
    Raw.putLong(attributes + DEVICE, Math.max(gpu, 0));
    lastRefusal = (int) regattr.call(fid, attributes, 0, out);
    if (lastRefusal != 0) {
      return null;
    }
    long region = Raw.getLong(out);
    long origin = (rules & Fi.MR_VIRT_ADDR) == 0 ? address : 0;
    return new Region(region, Raw.getLong(region + DESCRIPTOR), Raw.getLong(region + KEY), origin);
  }

  /** The cache's way to the device. It counts for whichever module is calling. */
  private final class Registrar implements RegistrationCache.Driver<Region> {
    @Nullable Counters counters;

    /** An address within the device memory that is being registered, or zero for host memory. */
    long deviceAddress;

    @Override
    public @Nullable Region register(long address, long length, Access access) {
      long outward = Access.READ.isWithin(access.bits()) ? Fi.SEND | Fi.WRITE | Fi.REMOTE_READ : 0;
      long inward = Access.WRITE.isWithin(access.bits()) ? Fi.RECV | Fi.READ | Fi.REMOTE_WRITE : 0;
      int gpu = deviceAddress == 0 ? HOST : MemoryKind.cuda().deviceAt(deviceAddress);
      return Domain.this.register(address, length, outward | inward, gpu);
    }

    @Override
    public void deregister(Region region) {
      unpin(region);
    }

    @Override
    public void onEvent(RegistrationCache.Event event) {
      if (counters != null) {
        counters.increment(CacheCounters.of(event));
      }
    }
  }
}
