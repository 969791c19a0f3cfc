package org.jbtl.mpool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jbtl.mpool.internal.DeviceDetector;

/**
 * Where memory lies: on the host or on a CUDA device. A {@link Span} finds the kind of what it
 * wraps and copies accordingly, so most programs need this only to allocate. A kind starts on first
 * use, and any thread may call it.
 */
public sealed interface MemoryKind permits HostMemory, CudaMemory {
  /** Returns the kind of ordinary memory, on the heap or off it. */
  static MemoryKind host() {
    return HostMemory.INSTANCE;
  }

  /** Returns the kind of memory that the CUDA driver library, {@code libcuda.so.1}, manages. */
  static MemoryKind cuda() {
    return CudaMemory.INSTANCE;
  }

  /** Returns the kind of the memory that a span views. */
  static MemoryKind of(Span memory) {
    return memory.isDevice() ? cuda() : host();
  }

  /** Returns the kind of the memory at an address. It never starts a kind. */
  static MemoryKind at(long address) {
    return DeviceDetector.isDevice(address) ? cuda() : host();
  }

  /** Returns "host" or "cuda". */
  String name();

  /**
   * Returns the ordinal of the device that holds an address of this kind; -1 on the host.
   *
   * @throws IllegalStateException if the driver does not know the address
   */
  int deviceAt(long address);

  /** Starts the kind if need be, and returns why it cannot be used, if it cannot. */
  Optional<String> unavailabilityCause();

  /**
   * Returns zeroed memory that lives until {@code arena} is closed. For CUDA it is on the device of
   * the thread's current context, or else the first; the host must reach it only through spans.
   *
   * @throws IllegalStateException if the kind is unavailable or the driver refuses
   */
  MemorySegment allocate(long bytes, Arena arena);

  /**
   * Copies from memory of this kind to host memory. The caller vouches for both addresses.
   *
   * @throws IllegalStateException if the driver refuses
   */
  void copyToHost(long from, long to, long length);

  /** As {@link #copyToHost}, the other way. The data is in place when it returns. */
  void copyFromHost(long from, long to, long length);

  /** Releases what starting the kind took. Its memory stays valid, and it can start again. */
  void cleanUp();
}
