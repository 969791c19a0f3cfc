package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.jbtl.btl.Counters;
import org.jbtl.btl.internal.CacheCounters;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.internal.CudaContexts;
import org.jbtl.mpool.internal.CudaPointers;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.Pages;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Makes and undoes one domain's registrations, under its provider's rules. The domain's lock guards
 * it.
 */
final class Registrar implements RegistrationCache.Driver<Region> {
  private static final int HOST = -1;
  private static final long ACCESS = Struct.FI_MR_ATTR.offsetOf("access");
  private static final long REQUESTED_KEY = Struct.FI_MR_ATTR.offsetOf("requested_key");
  private static final long IFACE = Struct.FI_MR_ATTR.offsetOf("iface");
  private static final long DEVICE = Struct.FI_MR_ATTR.offsetOf("device");
  private static final long DESCRIPTOR = Struct.FID_MR.offsetOf("mem_desc");
  private static final long KEY = Struct.FID_MR.offsetOf("key");

  private final Libfabric library;
  private final long domain;
  private final long rules;
  private final long capabilities;
  private final long keyMask;
  private final boolean efa;
  private final NativeFunction regattr;
  private final MemorySegment scratch = Arena.ofAuto().allocate(2L * Struct.ROOM, Long.BYTES);
  private final Entropy entropy = new Entropy();

  /** Under FI_MR_ENDPOINT, the regions that are bound to {@link #endpoint}. */
  private final Set<Long> bound = new HashSet<>();

  private long endpoint;
  private @Nullable NativeFunction closeRegion;
  private int lastRefusal;
  private volatile boolean reachesGpus;

  /** Those of the module that is calling. */
  @Nullable Counters counters;

  /** Whether the memory that is being acquired is on a GPU. */
  boolean onGpu;

  Registrar(Device device, long domain) {
    this.library = device.library();
    this.domain = domain;
    this.rules = device.domainAttribute("mr_mode");
    this.capabilities = device.capabilities();
    long keyBytes = Math.clamp(device.domainAttribute("mr_key_size"), 1, Long.BYTES);
    this.keyMask = Long.MAX_VALUE >>> (Long.SIZE - Byte.SIZE * keyBytes);
    this.efa = device.provider().equals("efa");
    this.reachesGpus = (capabilities & Fi.HMEM) != 0;
    regattr = Struct.FI_OPS_MR.function(Struct.FID_DOMAIN.get(domain, "mr"), "regattr");
    Struct.FI_MR_ATTR.set(
        scratch.address(), "mr_iov", scratch.address() + Struct.ROOM + Long.BYTES);
    Struct.FI_MR_ATTR.set(scratch.address(), "iov_count", 1);
  }

  @Override
  public @Nullable Region register(long address, long length, Access access) {
    long outward = Access.READ.isWithin(access.bits()) ? Fi.SEND | Fi.WRITE | Fi.REMOTE_READ : 0;
    long inward = Access.WRITE.isWithin(access.bits()) ? Fi.RECV | Fi.READ | Fi.REMOTE_WRITE : 0;
    return onGpu
        ? registerOnGpu(address, length, outward | inward)
        : registerOnHost(address, length, outward | inward);
  }

  /** A range on a GPU has been widened as far as its allocation allows. */
  @Override
  public long granule() {
    return onGpu ? 1 : Pages.SIZE;
  }

  @Override
  public void deregister(Region region) {
    if ((rules & Fi.MR_ENDPOINT) == 0 || bound.remove(region.fid())) {
      close(region.fid());
    }
  }

  @Override
  public void onEvent(RegistrationCache.Event event) {
    if (counters != null) {
      counters.increment(CacheCounters.of(event));
    }
  }

  /** Takes libfabric's access bits. */
  @Nullable Region registerOnHost(long address, long length, long access) {
    return open(address, length, access, HOST);
  }

  boolean reachesGpus() {
    return reachesGpus;
  }

  String lastRefusal() {
    return library.describe(lastRefusal);
  }

  void bindTo(long opened) {
    endpoint = opened;
  }

  /** An endpoint refuses to close before the regions that are bound to it. */
  void closeBoundRegions() {
    bound.forEach(this::close);
    bound.clear();
  }

  private @Nullable Region registerOnGpu(long address, long length, long access) {
    if (!reachesGpus) {
      return null;
    }
    Region region;
    CudaContexts.enterOwnerOf(address);
    try {
      region = open(address, length, access, CudaPointers.deviceOrdinal(address));
    } finally {
      CudaContexts.leave();
    }
    // Without GPUDirect the efa provider still registers, under a key that no adapter knows.
    if (region != null && efa && region.key() >>> Integer.SIZE != 0) {
      deregister(region);
      reachesGpus = false;
      return null;
    }
    return region;
  }

  private @Nullable Region open(long address, long length, long access, int gpu) {
    long attributes = scratch.address();
    long out = attributes + Struct.ROOM;
    Request.setVector(out + Long.BYTES, address, length);
    // A provider may refuse rights that it has no operation for.
    Raw.putLong(attributes + ACCESS, access & (capabilities | Fi.SEND | Fi.RECV));
    boolean ours = (rules & Fi.MR_PROV_KEY) == 0;
    Raw.putLong(attributes + REQUESTED_KEY, ours ? entropy.nextLong() & keyMask : 0);
    Raw.putInt(attributes + IFACE, gpu == HOST ? 0 : Fi.HMEM_CUDA);
    Raw.putLong(attributes + DEVICE, Math.max(gpu, 0));
    lastRefusal = (int) regattr.call(domain, attributes, 0, out);
    long region = Raw.getLong(out);
    if (lastRefusal != 0 || ((rules & Fi.MR_ENDPOINT) != 0 && !bind(region))) {
      return null;
    }
    long origin = (rules & Fi.MR_VIRT_ADDR) == 0 ? address : 0;
    return new Region(region, Raw.getLong(region + DESCRIPTOR), Raw.getLong(region + KEY), origin);
  }

  private boolean bind(long region) {
    long ops = Struct.FID.get(region, "ops");
    lastRefusal = (int) Struct.FI_OPS.function(ops, "bind").call(region, endpoint, 0);
    if (lastRefusal == 0) {
      lastRefusal = (int) Struct.FI_OPS.function(ops, "control").call(region, Fi.ENABLE, 0);
    }
    if (lastRefusal != 0) {
      close(region);
      return false;
    }
    return bound.add(region);
  }

  private void close(long region) {
    if (closeRegion == null) {
      closeRegion = NativeFunction.at(Fids.closerOf(region));
    }
    int status = (int) closeRegion.call(region, 0, 0);
    if (status != 0) {
      Log.debug("cannot close a registration: " + library.describe(status));
    }
  }
}
