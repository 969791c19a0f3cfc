package org.jbtl.mpool.internal;

import org.jspecify.annotations.Nullable;

/**
 * Tells device memory from host memory. A process that has not loaded the CUDA driver can have no
 * device memory, and for it the answer takes a few loads: no JNA and no system call. Thread-safe.
 */
public final class DeviceDetector {
  private static final String DRIVER_PREFIX = "libcuda.so";
  private static final String DRIVER = "libcuda.so.1";

  private static volatile boolean bound;
  private static volatile long librariesSeen;

  private DeviceDetector() {}

  public static boolean isDevice(long address) {
    return !PoolFile.holds(address, 1)
        && (bound || hasDriverAppeared())
        && CudaPointers.isOnDevice(address);
  }

  /**
   * Binds the driver that the process has loaded, or else loads one.
   *
   * @throws IllegalStateException if there is none
   */
  public static void bindDriver() {
    if (!bound) {
      String loaded = LoadedLibraries.find(DRIVER_PREFIX);
      String failure = bind(loaded == null ? DRIVER : loaded);
      if (failure != null) {
        throw new IllegalStateException(failure);
      }
    }
  }

  private static boolean hasDriverAppeared() {
    long libraries = LoadedLibraries.fingerprint();
    if (libraries != librariesSeen) {
      String loaded = LoadedLibraries.find(DRIVER_PREFIX);
      if (loaded != null) {
        bind(loaded);
      }
      librariesSeen = libraries;
    }
    return bound;
  }

  /** Returns why it failed, or null. */
  private static synchronized @Nullable String bind(String library) {
    try {
      if (!bound) {
        LibCuda.bind(library);
        bound = true;
      }
      return null;
    } catch (LinkageError e) {
      String cause = String.valueOf(e.getMessage()).lines().limit(2).toList().getLast();
      return "cannot load " + library + " (" + cause + "); install NVIDIA's driver";
    }
  }
}
