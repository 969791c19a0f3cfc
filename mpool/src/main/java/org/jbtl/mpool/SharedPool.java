package org.jbtl.mpool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Consumer;
import org.jbtl.mpool.internal.PoolFile;
import org.jspecify.annotations.Nullable;

/**
 * Allocates memory that other processes on the host can map, so that a transfer to or from it is
 * one copy with no system call. It needs no job, and any thread may call it.
 *
 * <p>Memory is zeroed, starts on a cache line, and shares no line with another allocation. It takes
 * no room in {@code /dev/shm} and vanishes with the processes that map it. Where the system denies
 * {@code memfd_create}, the same methods return ordinary native memory.
 */
public final class SharedPool {
  private static final class Lazy {
    static final @Nullable PoolFile FILE = PoolFile.open();
    static final @Nullable PoolBlocks BLOCKS = FILE == null ? null : new PoolBlocks(FILE);
    static final @Nullable PoolCollector COLLECTOR =
        BLOCKS == null ? null : new PoolCollector(BLOCKS);
  }

  private record Return(PoolBlocks blocks, long address, long bytes)
      implements Consumer<MemorySegment> {
    @Override
    public void accept(MemorySegment closed) {
      blocks.free(address, bytes, false);
    }
  }

  private SharedPool() {}

  /** As {@link #allocate(long)}, viewed as a direct buffer in native byte order. */
  public static ByteBuffer newBuffer(int bytes) {
    return allocate(bytes).asByteBuffer().order(ByteOrder.nativeOrder());
  }

  /**
   * Returns memory that goes back to the pool once no segment, buffer or view of it is reachable.
   * Such memory puts no pressure on the heap, so the pool asks for a collection when much of it has
   * piled up.
   *
   * @throws IllegalArgumentException if {@code bytes} is negative
   * @throws OutOfMemoryError if the memory cannot be had
   */
  public static MemorySegment allocate(long bytes) {
    checkSize(bytes);
    Arena lifetime = Arena.ofAuto();
    PoolCollector collector = bytes == 0 ? null : Lazy.COLLECTOR;
    long address = collector == null ? 0 : collector.allocate(bytes, lifetime.scope());
    return address == 0
        ? allocatePrivately(bytes, lifetime)
        : MemorySegment.ofAddress(address).reinterpret(bytes, lifetime, null);
  }

  /**
   * Returns memory that goes back to the pool, and its whole pages to the system, when {@code
   * arena} is closed. It never asks for a collection, whatever the arena.
   *
   * @throws IllegalArgumentException if {@code bytes} is negative
   * @throws IllegalStateException if {@code arena} is closed
   * @throws OutOfMemoryError if the memory cannot be had
   */
  public static MemorySegment allocate(long bytes, Arena arena) {
    checkSize(bytes);
    PoolBlocks blocks = bytes == 0 ? null : Lazy.BLOCKS;
    long address = blocks == null ? 0 : blocks.allocate(bytes);
    if (blocks == null || address == 0) {
      return allocatePrivately(bytes, arena);
    }
    try {
      return MemorySegment.ofAddress(address)
          .reinterpret(bytes, arena, new Return(blocks, address, bytes));
    } catch (RuntimeException e) {
      blocks.free(address, bytes, false);
      throw e;
    }
  }

  /** Returns whether all of {@code memory} lies in the pool. */
  public static boolean contains(Span memory) {
    return memory.isNative() && PoolFile.holds(memory.address(), memory.size());
  }

  /** Opens the pool if need be, and returns why its memory cannot be shared, if it cannot. */
  public static Optional<String> unavailabilityCause() {
    return Lazy.FILE == null ? Optional.of(PoolFile.failure()) : Optional.empty();
  }

  private static MemorySegment allocatePrivately(long bytes, Arena arena) {
    return arena.allocate(bytes, PoolBlocks.CACHE_LINE);
  }

  private static void checkSize(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("cannot allocate " + bytes + " bytes");
    }
  }
}
