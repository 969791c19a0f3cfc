package org.jbtl.mpool;

import static org.jbtl.mpool.internal.LibCuda.check;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jbtl.mpool.internal.CudaContexts;
import org.jbtl.mpool.internal.CudaPointers;
import org.jbtl.mpool.internal.DeviceDetector;
import org.jbtl.mpool.internal.LibCuda;
import org.jbtl.mpool.internal.Raw;

/**
 * Memory on CUDA devices. Each copy runs in the context that owns the memory, so it works on any
 * thread and leaves the thread's own context as it was.
 */
final class CudaMemory implements MemoryKind {
  static final CudaMemory INSTANCE = new CudaMemory();

  private boolean started;

  private CudaMemory() {}

  @Override
  public String name() {
    return "cuda";
  }

  @Override
  public int deviceAt(long address) {
    return CudaPointers.deviceOrdinal(address);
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
    long result = LibCuda.result();
    int device = LibCuda.cuCtxGetDevice(result) == LibCuda.SUCCESS ? Raw.getInt(result) : 0;
    long context = CudaContexts.retain(device); // the memory's own hold, which outlasts cleanUp
    long address = 0;
    CudaContexts.enter(context);
    try {
      check("cuMemAlloc", LibCuda.cuMemAlloc_v2(result, Math.max(bytes, 1)));
      address = Raw.getLong(result);
      long stream = CudaContexts.takeStream();
      CudaContexts.finish(
          stream, "cuMemsetD8", LibCuda.cuMemsetD8Async(address, (byte) 0, bytes, stream));
      return MemorySegment.ofAddress(address)
          .reinterpret(bytes, arena, closed -> free(closed.address(), context, device));
    } catch (RuntimeException e) {
      free(address, context, device);
      throw e;
    } finally {
      CudaContexts.leave();
    }
  }

  @Override
  public void copyToHost(long from, long to, long length) {
    if (length > 0) {
      CudaContexts.enterOwnerOf(from);
      try {
        long stream = CudaContexts.takeStream();
        CudaContexts.finish(
            stream, "cuMemcpyDtoH", LibCuda.cuMemcpyDtoHAsync_v2(to, from, length, stream));
      } finally {
        CudaContexts.leave();
      }
    }
  }

  @Override
  public void copyFromHost(long from, long to, long length) {
    if (length > 0) {
      CudaContexts.enterOwnerOf(to);
      try {
        long stream = CudaContexts.takeStream();
        CudaContexts.finish(
            stream, "cuMemcpyHtoD", LibCuda.cuMemcpyHtoDAsync_v2(to, from, length, stream));
      } finally {
        CudaContexts.leave();
      }
    }
  }

  @Override
  public synchronized void cleanUp() {
    CudaContexts.releaseAll();
    started = false;
  }

  @Override
  public String toString() {
    return name();
  }

  private synchronized void start() {
    if (!started) {
      DeviceDetector.bindDriver();
      check("cuInit", LibCuda.cuInit(0));
      started = true;
    }
  }

  private static void free(long address, long context, int device) {
    if (address != 0 && LibCuda.cuCtxPushCurrent_v2(context) == LibCuda.SUCCESS) {
      LibCuda.cuMemFree_v2(address);
      CudaContexts.leave();
    }
    LibCuda.cuDevicePrimaryCtxRelease_v2(device);
  }
}
