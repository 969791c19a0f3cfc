package org.jbtl.mpool;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import org.jbtl.mpool.internal.Raw;

/** The CUDA driver library. Pointers, contexts and streams are addresses; results are statuses. */
final class LibCuda {
  static final int SUCCESS = 0;
  static final int POINTER_CONTEXT = 1;
  static final int POINTER_MEMORY_TYPE = 2;
  static final int POINTER_DEVICE_ORDINAL = 9;
  static final int MEMORY_TYPE_DEVICE = 2;

  private LibCuda() {}

  static void bind(String library) {
    Native.register(LibCuda.class, NativeLibrary.getInstance(library));
  }

  static void check(String call, int status) {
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

  static native int cuInit(int flags);

  static native int cuGetErrorName(int status, long name);

  static native int cuDeviceGet(long device, int ordinal);

  static native int cuDevicePrimaryCtxRetain(long context, int device);

  static native int cuDevicePrimaryCtxRelease_v2(int device);

  static native int cuCtxGetDevice(long device);

  static native int cuCtxPushCurrent_v2(long context);

  static native int cuCtxPopCurrent_v2(long context);

  static native int cuPointerGetAttribute(long value, int attribute, long pointer);

  static native int cuMemAlloc_v2(long pointer, long bytes);

  static native int cuMemFree_v2(long pointer);

  static native int cuMemsetD8_v2(long pointer, byte value, long count);

  static native int cuMemcpyDtoH_v2(long to, long from, long bytes);

  static native int cuMemcpyHtoD_v2(long to, long from, long bytes);

  static native int cuStreamSynchronize(long stream);
}
