package org.jbtl.mpool.internal;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The CUDA driver library. Pointers, contexts and streams are addresses; results are statuses. */
public final class LibCuda {
  public static final int SUCCESS = 0;
  static final int POINTER_CONTEXT = 1;
  static final int POINTER_MEMORY_TYPE = 2;
  static final int POINTER_BUFFER_ID = 7;
  static final int POINTER_DEVICE_ORDINAL = 9;
  static final int POINTER_RANGE_START = 11;
  static final int POINTER_RANGE_SIZE = 12;
  static final int STREAM_NON_BLOCKING = 1;
  static final int MEMORY_TYPE_DEVICE = 2;

  private static final ThreadLocal<MemorySegment> RESULT =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Long.BYTES, Long.BYTES));

  /** What drivers have had since CUDA 12. */
  static final class Recent {
    static volatile boolean bound;

    private Recent() {}

    static native int cuCtxGetId(long context, long id);
  }

  private LibCuda() {}

  static void bind(String library) {
    Native.register(LibCuda.class, NativeLibrary.getInstance(library));
    try {
      Native.register(Recent.class, NativeLibrary.getInstance(library));
      Recent.bound = true;
    } catch (UnsatisfiedLinkError olderDriver) {
      Recent.bound = false;
    }
  }

  public static void check(String call, int status) {
    if (status != SUCCESS) {
      throw new IllegalStateException(call + " failed: " + nameOf(status) + " (" + status + ")");
    }
  }

  private static String nameOf(int status) {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocate(Long.BYTES, Long.BYTES).address();
      return cuGetErrorName(status, name) == SUCCESS
          ? Raw.ALL.getString(Raw.getLong(name))
          : "unknown CUDA error";
    }
  }

  public static native int cuInit(int flags);

  public static native int cuGetErrorName(int status, long name);

  public static native int cuDeviceGet(long device, int ordinal);

  public static native int cuDevicePrimaryCtxRetain(long context, int device);

  public static native int cuDevicePrimaryCtxRelease_v2(int device);

  public static native int cuCtxGetDevice(long device);

  public static native int cuCtxPushCurrent_v2(long context);

  public static native int cuCtxPopCurrent_v2(long context);

  public static native int cuPointerGetAttribute(long value, int attribute, long pointer);

  public static native int cuMemAlloc_v2(long pointer, long bytes);

  public static native int cuMemFree_v2(long pointer);

  public static native int cuMemsetD8Async(long pointer, byte value, long count, long stream);

  public static native int cuMemcpyDtoHAsync_v2(long to, long from, long bytes, long stream);

  public static native int cuMemcpyHtoDAsync_v2(long to, long from, long bytes, long stream);

  public static native int cuStreamSynchronize(long stream);

  static native int cuStreamCreate(long stream, int flags);

  static native int cuStreamDestroy_v2(long stream);

  /** Returns the address of this thread's word for the driver's results. */
  public static long result() {
    return RESULT.get().address();
  }
}
