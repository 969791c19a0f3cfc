package org.jbtl.btl.efa.internal;

import org.jspecify.annotations.Nullable;

/** Restores the order of one peer's messages, holding those that come early in their slots. */
final class ReorderBuffer {
  private static final @Nullable Slot[] NONE = {};

  private final int window;
  private @Nullable Slot[] early = NONE;
  private int expected;
  private int held;

  ReorderBuffer(int window) {
    this.window = window;
  }

  /** Returns the sequence number that is due. */
  int expected() {
    return expected;
  }

  boolean isHolding() {
    return held > 0;
  }

  /** Moves past {@code sequence} and returns true, if it is due and nothing is held. */
  boolean admit(int sequence) {
    if (sequence != expected || held > 0) {
      return false;
    }
    expected = (expected + 1) & Frame.SEQUENCE_MASK;
    return true;
  }

  /** Keeps a frame for {@link #next}; returns false if it repeats one or is outside the window. */
  boolean hold(int sequence, Slot slot) {
    if (early.length == 0) {
      early = new Slot[Integer.highestOneBit(2 * window - 1)];
    }
    int index = sequence & (early.length - 1);
    if (((sequence - expected) & Frame.SEQUENCE_MASK) >= window || early[index] != null) {
      return false;
    }
    early[index] = slot;
    held++;
    return true;
  }

  /** Takes the held frame that is due, if there is one. */
  @Nullable Slot next() {
    if (held == 0) {
      return null;
    }
    int index = expected & (early.length - 1);
    Slot slot = early[index];
    if (slot != null) {
      early[index] = null;
      held--;
      expected = (expected + 1) & Frame.SEQUENCE_MASK;
    }
    return slot;
  }

  /** Returns every held frame to its pool. */
  void clear() {
    for (Slot slot : early) {
      if (slot != null) {
        slot.pool.give(slot);
      }
    }
    early = NONE;
    held = 0;
  }
}
