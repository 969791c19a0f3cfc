package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.op.UserReduction;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.Send;
import org.jbtl.engine.internal.p2p.Sink;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One reusable action of a {@link Schedule}. Every short collective passes here, so kinds are
 * numbers and references are stored only when they change: both spare the write barrier.
 */
final class Step implements Sink {
  static final int SEND = 0;
  static final int RECEIVE = 1;

  /** {@code to = message op from}. */
  static final int RECEIVE_AS_LEFT = 2;

  /** {@code to = from op message}. */
  static final int RECEIVE_AS_RIGHT = 3;

  static final int COPY = 4;

  /** {@code to = from op other}. */
  static final int COMBINE = 5;

  /** A sink's pieces end at multiples of this. */
  private static final int PIECE_ALIGNMENT = 16;

  private static final int COPY_CHUNK = 32 * 1024;

  private final Schedule schedule;
  private int kind;
  private long bytes;
  private int peer;
  private boolean local;
  private Store from;
  private long fromAt;
  private Store to;
  private long toAt;
  private long room;
  private Store other;
  private long otherAt;
  private @Nullable Operation pending;
  private @Nullable MpiError causeOfCancel;

  /** Whether all earlier steps must be over before this one starts. */
  boolean waits;

  Step(Schedule schedule) {
    this.schedule = schedule;
    from = schedule.sent;
    to = from;
    other = from;
  }

  Step define(int kind, long bytes, boolean waits) {
    this.kind = kind;
    this.bytes = bytes;
    this.waits = waits;
    return this;
  }

  Step peer(int rank, boolean inLocalGroup) {
    peer = rank;
    local = inLocalGroup;
    return this;
  }

  int peer() {
    return peer;
  }

  Step from(Store store, long at) {
    if (!store.equals(from)) {
      from = store;
    }
    fromAt = at;
    return this;
  }

  Step to(Store store, long at, long capacity) {
    if (!store.equals(to)) {
      to = store;
    }
    toAt = at;
    room = capacity;
    return this;
  }

  Step other(Store store, long at) {
    other = store;
    otherAt = at;
    return this;
  }

  /** Does local work at once, and sets a message going. */
  void start() {
    if (kind == SEND) {
      send();
    } else if (kind <= RECEIVE_AS_RIGHT) {
      receive();
    } else if (!schedule.hasFailed()) {
      work();
    }
  }

  /** Returns whether the step is over; the first time that it is, finishes its work. */
  boolean settle() {
    Operation operation = pending;
    if (operation == null) {
      return true;
    }
    if (!operation.isDone()) {
      return false;
    }
    MpiError error = operation.isCancelled() ? causeOfCancel : operation.error();
    long length = operation.bytes();
    int signature = operation instanceof Receive receive ? receive.signature() : 0;
    pending = null;
    operation.release();
    if (error != null) {
      schedule.recordError(error);
    } else if (kind != SEND) {
      arrived(length, signature);
    }
    return true;
  }

  boolean isSend() {
    return kind == SEND;
  }

  boolean isWaiting() {
    return pending != null && !pending.isDone();
  }

  boolean exchangesWith(long process, boolean sending) {
    return kind <= RECEIVE_AS_RIGHT && isSend() == sending && channel().processOf(peer) == process;
  }

  /** Fails the step with {@code cause} if its message can still be withdrawn. */
  void cancel(MpiError cause) {
    if (pending != null && !pending.isDone()) {
      causeOfCancel = cause;
      pending.cancel();
    }
  }

  @Nullable Operation pending() {
    return pending;
  }

  @Override
  public void consume(long position, Span message, long offset, long length) {
    Reduction reduction = schedule.reduction();
    Span own = span(from);
    if (kind == RECEIVE_AS_LEFT) {
      reduction.apply(message, offset, own, fromAt + position, span(to), toAt + position, length);
    } else {
      reduction.apply(own, fromAt + position, message, offset, span(to), toAt + position, length);
    }
  }

  private void send() {
    Channel channel = channel();
    long place = schedule.hasFailed() ? FlatMemory.NONE : from.place(fromAt, bytes);
    if (place == FlatMemory.NONE
        || !channel.trySendSigned(
            from.owner(), place, (int) bytes, peer, schedule.number(), schedule.signature())) {
      Convertor data = data();
      Send send = channel.newSend();
      send.data().prepareLike(data);
      channel.startSigned(send, peer, schedule.number(), schedule.signature());
      pending = send;
    }
  }

  /** A rank that has failed still sends, but nothing, which passes the failure on. */
  private Convertor data() {
    if (!schedule.hasFailed()) {
      try {
        return from.bind(schedule.source, fromAt, bytes);
      } catch (RuntimeException e) {
        schedule.recordError(MpiError.from(e));
      }
    }
    schedule.source.clear();
    return schedule.source;
  }

  private void receive() {
    Channel channel = channel();
    Receive receive = channel.newReceive();
    try {
      if (kind == RECEIVE) {
        to.bind(receive.data(), toAt, bytes);
      } else if (combinesOnArrival(schedule.reduction())) {
        receive.consumeWith(this, bytes);
      } else {
        schedule.landing(bytes).bind(receive.data(), 0, bytes);
      }
    } catch (RuntimeException e) {
      schedule.recordError(MpiError.from(e)); // the message is taken all the same, into no room
    }
    channel.start(receive, peer, schedule.number());
    pending = receive;
  }

  /** A program's own function must not run inside a transport, nor see part of an item. */
  static boolean combinesOnArrival(Reduction reduction) {
    long unit = reduction.unit();
    return !(reduction instanceof UserReduction)
        && unit <= PIECE_ALIGNMENT
        && Long.bitCount(unit) == 1;
  }

  private void arrived(long length, int signature) {
    if (length == 0) {
      schedule.recordError(schedule.absenceOf(peer, false));
    } else if (length != bytes) {
      schedule.recordError(
          ErrorClass.COUNT.error(
              "the ranks disagree on the counts of this %s: rank %d sent %d bytes, not %d"
                  .formatted(schedule.kind(), peer, length, bytes)));
    } else if (signature != schedule.signature()) {
      schedule.recordError(schedule.absenceOf(peer, true));
    } else if (kind != RECEIVE
        && !combinesOnArrival(schedule.reduction())
        && !schedule.hasFailed()) {
      consume(0, schedule.landing(bytes).span(), 0, bytes);
    }
  }

  private void work() {
    if (kind == COMBINE) {
      schedule.reduction().apply(span(from), fromAt, span(other), otherAt, span(to), toAt, bytes);
    } else if (from instanceof Packed source && to instanceof Packed target) {
      Span.copy(source.span(), fromAt, target.span(), toAt, bytes);
    } else if (bytes != room) {
      throw (bytes > room ? ErrorClass.TRUNCATE : ErrorClass.COUNT)
          .error(
              "a block of %d bytes does not match the %d that this %s has for it"
                  .formatted(bytes, room, schedule.kind()));
    } else {
      copy(from.bind(schedule.source, fromAt, bytes), to.bind(schedule.target, toAt, room));
    }
  }

  private void copy(Convertor source, Convertor target) {
    if (source.isContiguous()) {
      target.unpack(source.memory(), 0, bytes);
    } else if (target.isContiguous()) {
      source.pack(target.memory(), 0, bytes);
    } else {
      Span between = schedule.landing(Math.min(bytes, COPY_CHUNK)).span();
      while (source.remaining() > 0) {
        long length = Math.min(source.remaining(), COPY_CHUNK);
        source.pack(between, 0, length);
        target.unpack(between, 0, length);
      }
    }
  }

  Channel channel() {
    return schedule.team().channel(local);
  }

  private static Span span(Store store) {
    return ((Packed) store).span();
  }
}
