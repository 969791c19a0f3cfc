package org.jbtl.mpool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jbtl.mpool.internal.Raw;

/** Memory that the processor can load and store. */
final class HostMemory implements MemoryKind {
  static final HostMemory INSTANCE = new HostMemory();

  private HostMemory() {}

  @Override
  public String name() {
    return "host";
  }

  @Override
  public int deviceAt(long address) {
    return -1;
  }

  @Override
  public Optional<String> unavailabilityCause() {
    return Optional.empty();
  }

  @Override
  public MemorySegment allocate(long bytes, Arena arena) {
    return arena.allocate(bytes, PoolBlocks.CACHE_LINE);
  }

  @Override
  public void copyToHost(long from, long to, long length) {
    Raw.copy(from, to, length);
  }

  @Override
  public void copyFromHost(long from, long to, long length) {
    Raw.copy(from, to, length);
  }

  @Override
  public void cleanUp() {}

  @Override
  public String toString() {
    return name();
  }
}
