package org.jbtl.engine.internal.coll;

import java.util.Objects;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.Route;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Step} is to do, and the doing of it where that needs no operation. Every short
 * collective passes here, so kinds are numbers and references are stored only when they change:
 * both spare the write barrier.
 */
final class Action {
  static final int SEND = 0;

  /** A receive that is posted, since a peer may need a later step to start first. */
  static final int POST = 1;

  /** A receive that may be waited for as it starts, as may the next two. */
  static final int RECEIVE = 2;

  /** {@code to = message op from}. */
  static final int RECEIVE_AS_LEFT = 3;

  /** {@code to = from op message}. */
  static final int RECEIVE_AS_RIGHT = 4;

  static final int COPY = 5;

  /** {@code to = from op other}. */
  static final int COMBINE = 6;

  final Operand from;
  final Operand other;
  final Operand to;
  int kind;
  long bytes;
  long room;

  private final Schedule schedule;
  private @Nullable Route route;

  /** Whether {@link #runFlat} may be able to do it. */
  private boolean flat;

  private boolean usesPieces;

  Action(Schedule schedule) {
    this.schedule = schedule;
    from = new Operand(schedule.sent);
    other = new Operand(schedule.sent);
    to = new Operand(schedule.sent);
  }

  Action define(int kind, long bytes) {
    this.kind = kind;
    this.bytes = bytes;
    usesPieces = false;
    flat = combines() ? schedule.reduction() instanceof Predefined : kind != POST;
    return this;
  }

  Action peer(Channel on, int rank) {
    if (route == null) {
      route = new Route(on, rank, schedule.signature());
    } else {
      route.point(on, rank, schedule.signature());
    }
    return this;
  }

  int peer() {
    return route().peer();
  }

  Action from(Store store, long at) {
    return use(from, store, at);
  }

  Action other(Store store, long at) {
    return use(other, store, at);
  }

  Action to(Store store, long at, long capacity) {
    room = capacity;
    flat &= capacity == bytes;
    return use(to, store, at);
  }

  boolean usesPieces() {
    return usesPieces;
  }

  boolean isMessage() {
    return kind <= RECEIVE_AS_RIGHT;
  }

  boolean isReceive() {
    return isMessage() && kind != SEND;
  }

  boolean combines() {
    return kind >= RECEIVE_AS_LEFT && kind != COPY;
  }

  Channel channel() {
    return route().channel();
  }

  /**
   * Does all of it on flat memory, given the {@link FlatMemory} places of the call's buffers.
   * Returns false, with nothing done, if it needs a convertor or an operation.
   */
  boolean runFlat(
      @Nullable Object sent,
      long sentStart,
      @Nullable Object received,
      long receivedStart,
      int call) {
    if (!flat) {
      return false;
    }
    Object fromOwner = from.owner(sent, received);
    long fromPlace = from.place(sentStart, receivedStart);
    if (kind == SEND) {
      // Two methods, so that a barrier's first token leaves the code for arrays compiled.
      return FlatMemory.isAddress(fromPlace)
          ? sendFromAddress(fromPlace, call)
          : sendFromArray(Objects.requireNonNull(fromOwner), fromPlace, call);
    }
    Object toOwner = to.owner(sent, received);
    long toPlace = to.place(sentStart, receivedStart);
    if (kind == RECEIVE) {
      return takeNext(toOwner, toPlace, call);
    }
    if (kind <= RECEIVE_AS_RIGHT) {
      return combineNext(fromOwner, fromPlace, toOwner, toPlace, call);
    }
    return kind == COPY
        ? copyFlat(fromOwner, fromPlace, toOwner, toPlace)
        : combineLocal(
            fromPlace,
            other.owner(sent, received),
            other.place(sentStart, receivedStart),
            toOwner,
            toPlace);
  }

  private Action use(Operand operand, Store store, long at) {
    flat &= operand.define(schedule, store, at, bytes);
    usesPieces |= operand.isPiece();
    return this;
  }

  private boolean sendFromAddress(long address, int call) {
    long claimed = route().claim(call, (int) bytes);
    if (claimed != 0) {
      Raw.copy(address, claimed, bytes);
      route().commit(bytes);
    }
    return claimed != 0;
  }

  private boolean sendFromArray(Object array, long place, int call) {
    long claimed = route().claim(call, (int) bytes);
    if (claimed != 0) {
      FlatMemory.readArray(array, place, claimed, (int) bytes);
      route().commit(bytes);
    }
    return claimed != 0;
  }

  private boolean takeNext(@Nullable Object owner, long place, int call) {
    long message = route().await(call, bytes);
    if (message == 0 || !FlatMemory.write(owner, place, message, (int) bytes)) {
      return false;
    }
    route().take(bytes);
    return true;
  }

  private boolean combineNext(
      @Nullable Object ownOwner, long own, @Nullable Object outOwner, long out, int call) {
    FlatCombiner combiner = schedule.pool.arrivalCombiner;
    combiner.prepare(ownOwner, own, (int) bytes);
    long message = route().await(call, bytes);
    if (message != 0) {
      combine(combiner, message, ownOwner, own, outOwner, out);
      route().take(bytes);
    }
    return message != 0;
  }

  private boolean copyFlat(
      @Nullable Object owner, long place, @Nullable Object outOwner, long out) {
    return FlatMemory.copy(owner, place, outOwner, out, (int) bytes);
  }

  private boolean combineLocal(
      long left, @Nullable Object rightOwner, long right, @Nullable Object outOwner, long out) {
    if (FlatMemory.isAddress(left)) {
      schedule.pool.localCombiner.prepare(rightOwner, right, (int) bytes);
      combine(schedule.pool.localCombiner, left, rightOwner, right, outOwner, out);
    }
    return FlatMemory.isAddress(left);
  }

  private void combine(
      FlatCombiner combiner,
      long operand,
      @Nullable Object ownOwner,
      long own,
      @Nullable Object outOwner,
      long out) {
    combiner.combine(
        (Predefined) schedule.reduction(),
        operand,
        kind != RECEIVE_AS_RIGHT,
        ownOwner,
        own,
        outOwner,
        out,
        (int) bytes);
  }

  private Route route() {
    return Objects.requireNonNull(route);
  }
}
