package org.jbtl.mpool.internal;

/**
 * What the CUDA driver knows of an address. Each query fails unless it lies on a device.
 * Thread-safe.
 */
public final class CudaPointers {
  private CudaPointers() {}

  public static int deviceOrdinal(long address) {
    return Raw.getInt(attribute(LibCuda.POINTER_DEVICE_ORDINAL, address));
  }

  /** Returns a number that no other allocation of this process has had, or will have. */
  public static long allocationId(long address) {
    return Raw.getLong(attribute(LibCuda.POINTER_BUFFER_ID, address));
  }

  public static long allocationStart(long address) {
    return Raw.getLong(attribute(LibCuda.POINTER_RANGE_START, address));
  }

  public static long allocationSize(long address) {
    return Raw.getLong(attribute(LibCuda.POINTER_RANGE_SIZE, address));
  }

  /**
   * Returns 0 for memory from the stream-ordered and virtual allocators, which belongs to a device.
   */
  static long context(long address) {
    return Raw.getLong(attribute(LibCuda.POINTER_CONTEXT, address));
  }

  /** Asks the driver, which is loaded. Before {@code cuInit} it knows no memory, and says so. */
  static boolean isOnDevice(long address) {
    long result = LibCuda.result();
    return LibCuda.cuPointerGetAttribute(result, LibCuda.POINTER_MEMORY_TYPE, address)
            == LibCuda.SUCCESS
        && Raw.getInt(result) == LibCuda.MEMORY_TYPE_DEVICE;
  }

  /** Returns where the driver has left an attribute. */
  private static long attribute(int which, long address) {
    DeviceDetector.bindDriver();
    long result = LibCuda.result();
    LibCuda.check("cuPointerGetAttribute", LibCuda.cuPointerGetAttribute(result, which, address));
    return result;
  }
}
