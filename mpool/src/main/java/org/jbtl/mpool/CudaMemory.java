package org.jbtl.mpool;

import static org.jbtl.mpool.LibCuda.check;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jbtl.mpool.internal.Raw;

/**
 * Memory on CUDA devices. Each copy runs in the context that owns the memory, so it works on any
 * thread and leaves the thread's own context as it was.
 */
final class CudaMemory implements MemoryKind {
  static final CudaMemory INSTANCE = new CudaMemory();

  private static final ThreadLocal<MemorySegment> RESULT =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Long.BYTES, Long.BYTES));

  private final Map<Integer, Long> primaryContexts = new HashMap<>();
  private boolean started;

  private CudaMemory() {}

  @Override
  public String name() {
    return "cuda";
  }

  @Override
  public int deviceAt(long address) {
    return Raw.getInt(attribute(LibCuda.POINTER_DEVICE_ORDINAL, address));
  }

  @Override
  public Optional<String> unavailabilityCause() {
    try {
      start();
      return Optional.empty();
    } catch (IllegalStateException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public MemorySegment allocate(long bytes, Arena arena) {
    if (bytes < 0) {
      throw new IllegalArgumentException("cannot allocate " + bytes + " bytes");
    }
    start();
    long result = result();
    int device = LibCuda.cuCtxGetDevice(result) == LibCuda.SUCCESS ? Raw.getInt(result) : 0;
    long context = retain(device); // the memory's own hold, which outlasts cleanUp
    long address = 0;
    enter(context);
    try {
      check("cuMemAlloc", LibCuda.cuMemAlloc_v2(result, Math.max(bytes, 1)));
      address = Raw.getLong(result);
      check("cuMemsetD8", LibCuda.cuMemsetD8_v2(address, (byte) 0, bytes));
      check("cuStreamSynchronize", LibCuda.cuStreamSynchronize(0));
      return MemorySegment.ofAddress(address)
          .reinterpret(bytes, arena, closed -> free(closed.address(), context, device));
    } catch (RuntimeException e) {
      free(address, context, device);
      throw e;
    } finally {
      leave();
    }
  }

  @Override
  public void copyToHost(long from, long to, long length) {
    if (length > 0) {
      enter(contextOf(from));
      try {
        check("cuMemcpyDtoH", LibCuda.cuMemcpyDtoH_v2(to, from, length));
      } finally {
        leave();
      }
    }
  }

  @Override
  public void copyFromHost(long from, long to, long length) {
    if (length > 0) {
      enter(contextOf(to));
      try {
        check("cuMemcpyHtoD", LibCuda.cuMemcpyHtoD_v2(to, from, length));
        // From pageable memory, the call returns once the data is staged, not once it has arrived.
        check("cuStreamSynchronize", LibCuda.cuStreamSynchronize(0));
      } finally {
        leave();
      }
    }
  }

  @Override
  public synchronized void cleanUp() {
    for (int device : primaryContexts.keySet()) {
      LibCuda.cuDevicePrimaryCtxRelease_v2(device);
    }
    primaryContexts.clear();
    started = false;
  }

  @Override
  public String toString() {
    return name();
  }

  /** Asks the driver, which is loaded. Before {@code cuInit} it knows no memory, and says so. */
  static boolean owns(long address) {
    long result = result();
    return LibCuda.cuPointerGetAttribute(result, LibCuda.POINTER_MEMORY_TYPE, address)
            == LibCuda.SUCCESS
        && Raw.getInt(result) == LibCuda.MEMORY_TYPE_DEVICE;
  }

  private synchronized void start() {
    if (!started) {
      DeviceDetector.bindDriver();
      check("cuInit", LibCuda.cuInit(0));
      started = true;
    }
  }

  private long contextOf(long address) {
    long context = Raw.getLong(attribute(LibCuda.POINTER_CONTEXT, address));
    // Memory from the stream-ordered and virtual allocators belongs to a device, not a context.
    return context != 0 ? context : primaryContext(deviceAt(address));
  }

  /** Returns where the driver has left an attribute of a pointer. */
  private static long attribute(int which, long address) {
    DeviceDetector.bindDriver();
    long result = result();
    check("cuPointerGetAttribute", LibCuda.cuPointerGetAttribute(result, which, address));
    return result;
  }

  private synchronized long primaryContext(int ordinal) {
    long result = result();
    check("cuDeviceGet", LibCuda.cuDeviceGet(result, ordinal));
    return primaryContexts.computeIfAbsent(Raw.getInt(result), CudaMemory::retain);
  }

  private static long retain(int device) {
    long result = result();
    check("cuDevicePrimaryCtxRetain", LibCuda.cuDevicePrimaryCtxRetain(result, device));
    return Raw.getLong(result);
  }

  private static void free(long address, long context, int device) {
    if (address != 0 && LibCuda.cuCtxPushCurrent_v2(context) == LibCuda.SUCCESS) {
      LibCuda.cuMemFree_v2(address);
      leave();
    }
    LibCuda.cuDevicePrimaryCtxRelease_v2(device);
  }

  private static void enter(long context) {
    check("cuCtxPushCurrent", LibCuda.cuCtxPushCurrent_v2(context));
  }

  private static void leave() {
    LibCuda.cuCtxPopCurrent_v2(result());
  }

  /** Returns the address of this thread's word for the driver's results. */
  private static long result() {
    return RESULT.get().address();
  }
}
