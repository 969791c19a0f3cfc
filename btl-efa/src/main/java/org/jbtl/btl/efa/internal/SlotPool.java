package org.jbtl.btl.efa.internal;

import java.util.ArrayDeque;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jspecify.annotations.Nullable;

/** The free slots of one size. It grows by slabs; the windows bound how many can be wanted. */
final class SlotPool {
  final int capacity;
  private final Slabs slabs;
  private final int increment;
  private final ArrayDeque<Slot> free = new ArrayDeque<>();

  /** Starts with some slots, so that back-pressure from a failure to grow always ends. */
  SlotPool(Slabs slabs, int capacity, int initial, int increment) throws UnavailableException {
    this.slabs = slabs;
    this.capacity = capacity;
    this.increment = increment;
    slabs.carve(this, initial);
  }

  /** Returns the slot that {@link #take} would, or null if no memory can be registered now. */
  @Nullable Slot peek() {
    Slot slot = free.peekFirst();
    return slot == null ? grow() : slot;
  }

  @Nullable Slot take() {
    return peek() == null ? null : free.removeFirst();
  }

  void give(Slot slot) {
    slot.use = Slot.Use.FREE;
    slot.declined = false;
    free.addFirst(slot);
  }

  private @Nullable Slot grow() {
    try {
      slabs.carve(this, increment);
    } catch (UnavailableException e) {
      Log.debug("efa makes do with the buffers that it has: " + e.getMessage());
    }
    return free.peekFirst();
  }
}
