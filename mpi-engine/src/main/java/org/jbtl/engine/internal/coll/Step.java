package org.jbtl.engine.internal.coll;

import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.op.UserReduction;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.Route;
import org.jbtl.engine.internal.p2p.Send;
import org.jbtl.engine.internal.p2p.Sink;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * One reusable action of a {@link Schedule}. Every short collective passes here, so kinds are
 * numbers and references are stored only when they change: both spare the write barrier.
 */
final class Step implements Sink {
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

  /** A sink's pieces end at multiples of this. */
  private static final int PIECE_ALIGNMENT = 16;

  private static final int COPY_CHUNK = 32 * 1024;

  private final Schedule schedule;
  private final Operand from;
  private final Operand other;
  private final Operand to;
  private int kind;
  private long bytes;
  private long room;
  private @Nullable Route route;

  /** Whether {@link #runFlat} may be able to do it. */
  private boolean flat;

  private boolean usesPieces;
  private @Nullable Operation pending;
  private @Nullable MpiError causeOfCancel;

  /** Whether all earlier steps must be over before this one starts. */
  boolean waits;

  Step(Schedule schedule) {
    this.schedule = schedule;
    from = new Operand(schedule.sent);
    other = new Operand(schedule.sent);
    to = new Operand(schedule.sent);
  }

  Step define(int kind, long bytes) {
    this.kind = kind;
    this.bytes = bytes;
    usesPieces = false;
    flat = combines() ? schedule.reduction() instanceof Predefined : kind != POST;
    return this;
  }

  Step peer(Channel on, int rank) {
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

  Step from(Store store, long at) {
    return use(from, store, at);
  }

  Step other(Store store, long at) {
    return use(other, store, at);
  }

  Step to(Store store, long at, long capacity) {
    room = capacity;
    flat &= capacity == bytes;
    return use(to, store, at);
  }

  boolean usesPieces() {
    return usesPieces;
  }

  /** Does local work at once, and sets a message going. */
  void start() {
    Blocks sent = schedule.sent;
    Blocks received = schedule.received;
    if (flat
        && (kind == SEND || kind >= COPY || schedule.mayAwait())
        && !schedule.hasFailed()
        && runFlat(
            sent.owner(), sent.start(), received.owner(), received.start(), schedule.number())) {
      return;
    }
    if (kind == SEND) {
      send();
    } else if (kind <= RECEIVE_AS_RIGHT) {
      receive();
    } else if (!schedule.hasFailed()) {
      work();
    }
  }

  /**
   * Does the whole step on flat memory, given the {@link FlatMemory} places of the call's buffers.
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
    return kind <= RECEIVE_AS_RIGHT
        && isSend() == sending
        && channel().processOf(peer()) == process;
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
    long ownAt = from.at() + position;
    long outAt = to.at() + position;
    if (kind == RECEIVE_AS_LEFT) {
      reduction.apply(message, offset, from.span(), ownAt, to.span(), outAt, length);
    } else {
      reduction.apply(from.span(), ownAt, message, offset, to.span(), outAt, length);
    }
  }

  private Step use(Operand operand, Store store, long at) {
    flat &= operand.define(schedule, store, at, bytes);
    usesPieces |= operand.isPiece();
    return this;
  }

  private boolean combines() {
    return kind >= RECEIVE_AS_LEFT && kind != COPY;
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
    long message = route().await(call, bytes);
    if (message != 0) {
      combine(message, ownOwner, own, outOwner, out);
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
      combine(left, rightOwner, right, outOwner, out);
    }
    return FlatMemory.isAddress(left);
  }

  private void combine(
      long operand, @Nullable Object ownOwner, long own, @Nullable Object outOwner, long out) {
    schedule.pool.combiner.combine(
        (Predefined) schedule.reduction(),
        operand,
        kind != RECEIVE_AS_RIGHT,
        ownOwner,
        own,
        outOwner,
        out,
        (int) bytes);
  }

  private void send() {
    Convertor data = data();
    Send send = channel().newSend();
    send.data().prepareLike(data);
    channel().startSigned(send, peer(), schedule.number(), schedule.signature());
    pending = send;
  }

  /** A rank that has failed still sends, but nothing, which passes the failure on. */
  private Convertor data() {
    if (!schedule.hasFailed()) {
      try {
        return from.bind(schedule.packer(), bytes);
      } catch (RuntimeException e) {
        schedule.recordError(MpiError.from(e));
      }
    }
    schedule.packer().clear();
    return schedule.packer();
  }

  private void receive() {
    Receive receive = channel().newReceive();
    try {
      if (!combines()) {
        to.bind(receive.data(), bytes);
      } else if (combinesOnArrival(schedule.reduction())) {
        receive.consumeWith(this, bytes);
      } else {
        schedule.landing(bytes).bind(receive.data(), 0, bytes);
      }
    } catch (RuntimeException e) {
      schedule.recordError(MpiError.from(e)); // the message is taken all the same, into no room
    }
    channel().start(receive, peer(), schedule.number());
    pending = receive;
  }

  /** A program's own function must not run inside a transport, nor see part of an item. */
  private static boolean combinesOnArrival(Reduction reduction) {
    long unit = reduction.unit();
    return !(reduction instanceof UserReduction)
        && unit <= PIECE_ALIGNMENT
        && Long.bitCount(unit) == 1;
  }

  private void arrived(long length, int signature) {
    if (length == 0) {
      schedule.recordError(schedule.absenceOf(peer(), false));
    } else if (length != bytes) {
      schedule.recordError(
          ErrorClass.COUNT.error(
              "the ranks disagree on the counts of this %s: rank %d sent %d bytes, not %d"
                  .formatted(schedule.kind(), peer(), length, bytes)));
    } else if (signature != schedule.signature()) {
      schedule.recordError(schedule.absenceOf(peer(), true));
    } else if (combines() && !combinesOnArrival(schedule.reduction()) && !schedule.hasFailed()) {
      consume(0, schedule.landing(bytes).span(), 0, bytes);
    }
  }

  private void work() {
    if (kind == COMBINE) {
      schedule
          .reduction()
          .apply(from.span(), from.at(), other.span(), other.at(), to.span(), to.at(), bytes);
    } else if (from.isPacked() && to.isPacked()) {
      Span.copy(from.span(), from.at(), to.span(), to.at(), bytes);
    } else if (bytes != room) {
      throw (bytes > room ? ErrorClass.TRUNCATE : ErrorClass.COUNT)
          .error(
              "a block of %d bytes does not match the %d that this %s has for it"
                  .formatted(bytes, room, schedule.kind()));
    } else {
      copy(from.bind(schedule.packer(), bytes), to.bind(schedule.unpacker(), room));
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
    return route().channel();
  }

  private Route route() {
    return Objects.requireNonNull(route);
  }
}
