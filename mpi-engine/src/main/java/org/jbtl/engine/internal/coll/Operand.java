package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * What a step reads or writes. Flat memory is remembered relative to the call's buffers, so that
 * the step serves a later call on other buffers too.
 */
final class Operand {
  private Store store;
  private long at;

  // All ones for the buffer that it lies in; neither for scratch memory.
  private long inSent;
  private long inReceived;
  private long offset;

  Operand(Store store) {
    this.store = store;
  }

  /** Returns whether these bytes are flat, and so have a {@link #place}. */
  boolean define(Schedule s, Store newStore, long newAt, long bytes) {
    if (!newStore.equals(store)) {
      store = newStore; // only on change, to skip the collector's write barrier
    }
    at = newAt;
    Blocks side = newStore.side();
    long place = newStore.place(newAt, bytes);
    inSent = s.sent.equals(side) ? -1 : 0;
    inReceived = s.received.equals(side) ? -1 : 0;
    offset = side == null ? place : place - side.start();
    return place != FlatMemory.NONE;
  }

  long place(long sentStart, long receivedStart) {
    return offset + (sentStart & inSent) + (receivedStart & inReceived);
  }

  /** Scratch memory is native, so any owner will do for it. */
  @Nullable Object owner(@Nullable Object sent, @Nullable Object received) {
    return inSent != 0 ? sent : received;
  }

  Convertor bind(Convertor into, long bytes) {
    return store.bind(into, at, bytes);
  }

  boolean isPacked() {
    return store instanceof Packed;
  }

  boolean isPiece() {
    return store instanceof Blocks blocks && !blocks.equals(blocks.side());
  }

  /** Returns the memory of a packed operand, in which it lies {@link #at} an offset. */
  Span span() {
    return ((Packed) store).span();
  }

  long at() {
    return at;
  }
}
