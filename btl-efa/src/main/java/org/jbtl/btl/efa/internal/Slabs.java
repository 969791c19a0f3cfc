package org.jbtl.btl.efa.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Domain;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.mpool.internal.Pages;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/** A module's own registered memory, and the slots that are cut from it. */
final class Slabs implements AutoCloseable {
  private static final int CACHE_LINE = 64;

  private final Domain domain;
  private final List<MemorySegment> memory = new ArrayList<>();
  private final List<Region> regions = new ArrayList<>();
  private final List<Slot> slots = new ArrayList<>();

  Slabs(Domain domain) {
    this.domain = domain;
  }

  /** Returns zeroed memory. The collector frees it, so that a span which is kept never dangles. */
  static MemorySegment allocate(long size) {
    return Arena.ofAuto().allocate(size, Pages.SIZE);
  }

  /** Keeps memory alive and registered until this is closed. */
  Region register(MemorySegment slab, long access) throws UnavailableException {
    Region region = domain.pin(slab, access);
    memory.add(slab);
    regions.add(region);
    return region;
  }

  /** Gives a pool more slots. */
  void carve(SlotPool pool, int count) throws UnavailableException {
    long stride = Slot.BUFFER + (long) Math.ceilDiv(pool.capacity, CACHE_LINE) * CACHE_LINE;
    MemorySegment slab = allocate(stride * count);
    long descriptor = register(slab, Fi.SEND | Fi.RECV | Fi.READ | Fi.WRITE).descriptor();
    for (int i = 0; i < count; i++) {
      Slot slot = new Slot(pool, slab.address() + i * stride, descriptor);
      Raw.putInt(slot.context + Slot.NUMBER, slots.size());
      slots.add(slot);
      pool.give(slot);
    }
  }

  /** Returns the slot of an operation that has succeeded. */
  Slot at(long context) {
    return slots.get(Raw.getInt(context + Slot.NUMBER));
  }

  /** Returns the busy slot with this context. An error may name one of the provider's own. */
  @Nullable Slot find(long context) {
    for (Slot slot : slots) {
      if (slot.context == context && slot.use != Slot.Use.FREE) {
        return slot;
      }
    }
    return null;
  }

  List<Slot> slots() {
    return slots;
  }

  @Override
  public void close() {
    while (!regions.isEmpty()) {
      domain.unpin(regions.removeLast());
    }
    memory.clear();
  }
}
