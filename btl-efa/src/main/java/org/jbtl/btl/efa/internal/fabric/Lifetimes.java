package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.CudaPointers;
import org.jspecify.annotations.Nullable;

/**
 * Finds lifetimes, which the cache needs, for memory that came from C code and so has the global
 * scope.
 */
final class Lifetimes {
  private static final int MOST_ALLOCATIONS = 1024;

  /** Never ends, and stands for what the user says is never unmapped. */
  private final Scope always = Arena.ofAuto().scope();

  /** By the CUDA driver's id, which a later allocation at the same address does not get. */
  private final SequencedMap<Long, Scope> allocations = new LinkedHashMap<>(16, 0.75f, true);

  @Nullable Scope of(Span memory, boolean globalIsPermanent) {
    Scope scope = memory.scope();
    if (scope == null
        || (!scope.equals(MemorySegment.NULL.scope()) && !scope.equals(Arena.global().scope()))) {
      return scope;
    }
    if (!memory.isDevice()) {
      return globalIsPermanent ? always : scope;
    }
    if (allocations.size() > MOST_ALLOCATIONS) {
      allocations.pollFirstEntry();
    }
    return allocations.computeIfAbsent(
        CudaPointers.allocationId(memory.address()), _ -> Arena.ofAuto().scope());
  }
}
