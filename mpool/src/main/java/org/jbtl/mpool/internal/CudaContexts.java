package org.jbtl.mpool.internal;

import static org.jbtl.mpool.internal.LibCuda.check;
import static org.jbtl.mpool.internal.LibCuda.result;

import java.util.HashMap;
import java.util.Map;

/** Makes the context that owns some memory current, and keeps a stream in each. Thread-safe. */
public final class CudaContexts {
  private static final Map<Integer, Long> PRIMARY = new HashMap<>();

  /**
   * By the context's id, since a context that was destroyed may be followed by another at its
   * address.
   */
  private static final Map<Long, Long> STREAMS = new HashMap<>();

  private CudaContexts() {}

  /** Pushes the context that owns an address; pair with {@link #leave}. */
  public static void enterOwnerOf(long address) {
    long context = CudaPointers.context(address);
    enter(context != 0 ? context : primary(CudaPointers.deviceOrdinal(address)));
  }

  public static void enter(long context) {
    check("cuCtxPushCurrent", LibCuda.cuCtxPushCurrent_v2(context));
  }

  public static void leave() {
    LibCuda.cuCtxPopCurrent_v2(result());
  }

  /** Returns a device's primary context, which the caller releases. */
  public static long retain(int device) {
    check("cuDevicePrimaryCtxRetain", LibCuda.cuDevicePrimaryCtxRetain(result(), device));
    return Raw.getLong(result());
  }

  /**
   * Returns a stream of the current context that neither waits for the program's kernels nor holds
   * them up; pair with {@link #finish}.
   */
  public static synchronized long takeStream() {
    if (!LibCuda.Recent.bound) {
      return createStream();
    }
    check("cuCtxGetId", LibCuda.Recent.cuCtxGetId(0, result()));
    return STREAMS.computeIfAbsent(Raw.getLong(result()), _ -> createStream());
  }

  /** Waits for the call that has returned {@code status} on a stream, and fails if it has. */
  public static void finish(long stream, String call, int status) {
    int outcome = status == LibCuda.SUCCESS ? LibCuda.cuStreamSynchronize(stream) : status;
    if (!LibCuda.Recent.bound) {
      LibCuda.cuStreamDestroy_v2(stream);
    }
    check(call, outcome);
  }

  public static synchronized void releaseAll() {
    for (int device : PRIMARY.keySet()) {
      LibCuda.cuDevicePrimaryCtxRelease_v2(device);
    }
    PRIMARY.clear();
  }

  private static long createStream() {
    check("cuStreamCreate", LibCuda.cuStreamCreate(result(), LibCuda.STREAM_NON_BLOCKING));
    return Raw.getLong(result());
  }

  private static synchronized long primary(int ordinal) {
    check("cuDeviceGet", LibCuda.cuDeviceGet(result(), ordinal));
    return PRIMARY.computeIfAbsent(Raw.getInt(result()), CudaContexts::retain);
  }
}
