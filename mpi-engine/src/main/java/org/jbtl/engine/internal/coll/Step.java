package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.op.UserReduction;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.Send;
import org.jbtl.engine.internal.p2p.Sink;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Carries out an {@link Action} of a {@link Schedule} that needs a convertor or an operation. */
final class Step implements Sink {
  /** A sink's pieces end at multiples of this. */
  private static final int PIECE_ALIGNMENT = 16;

  private static final int COPY_CHUNK = 32 * 1024;

  final Action action;

  private final Schedule schedule;
  private @Nullable Operation pending;
  private @Nullable MpiError causeOfCancel;

  /** Whether all earlier steps must be over before this one starts. */
  boolean waits;

  Step(Schedule schedule) {
    this.schedule = schedule;
    action = new Action(schedule);
  }

  /** Does local work at once, and sets a message going. */
  void start() {
    if (action.kind == Action.SEND) {
      send();
    } else if (action.isMessage()) {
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
    } else if (action.kind != Action.SEND) {
      arrived(length, signature);
    }
    return true;
  }

  boolean isSend() {
    return action.kind == Action.SEND;
  }

  boolean isWaiting() {
    return pending != null && !pending.isDone();
  }

  boolean exchangesWith(long process, boolean sending) {
    return action.isMessage()
        && isSend() == sending
        && action.channel().processOf(action.peer()) == process;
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
    long ownAt = action.from.at() + position;
    long outAt = action.to.at() + position;
    if (action.kind == Action.RECEIVE_AS_LEFT) {
      reduction.apply(message, offset, action.from.span(), ownAt, action.to.span(), outAt, length);
    } else {
      reduction.apply(action.from.span(), ownAt, message, offset, action.to.span(), outAt, length);
    }
  }

  private void send() {
    Convertor data = data();
    Send send = action.channel().newSend();
    send.data().prepareLike(data);
    action.channel().startSigned(send, action.peer(), schedule.number(), schedule.signature());
    pending = send;
  }

  /** A rank that has failed still sends, but nothing, which passes the failure on. */
  private Convertor data() {
    if (!schedule.hasFailed()) {
      try {
        return action.from.bind(schedule.packer(), action.bytes);
      } catch (RuntimeException e) {
        schedule.recordError(MpiError.from(e));
      }
    }
    schedule.packer().clear();
    return schedule.packer();
  }

  private void receive() {
    Receive receive = action.channel().newReceive();
    try {
      if (!action.combines()) {
        action.to.bind(receive.data(), action.bytes);
      } else if (combinesOnArrival(schedule.reduction())) {
        receive.consumeWith(this, action.bytes);
      } else {
        schedule.landing(action.bytes).bind(receive.data(), 0, action.bytes);
      }
    } catch (RuntimeException e) {
      schedule.recordError(MpiError.from(e)); // the message is taken all the same, into no room
    }
    action.channel().start(receive, action.peer(), schedule.number());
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
      schedule.recordError(schedule.absenceOf(action.peer(), false));
    } else if (length != action.bytes) {
      schedule.recordError(
          ErrorClass.COUNT.error(
              "the ranks disagree on the counts of this %s: rank %d sent %d bytes, not %d"
                  .formatted(schedule.kind(), action.peer(), length, action.bytes)));
    } else if (signature != schedule.signature()) {
      schedule.recordError(schedule.absenceOf(action.peer(), true));
    } else if (action.combines()
        && !combinesOnArrival(schedule.reduction())
        && !schedule.hasFailed()) {
      consume(0, schedule.landing(action.bytes).span(), 0, action.bytes);
    }
  }

  private void work() {
    if (action.kind == Action.COMBINE) {
      schedule
          .reduction()
          .apply(
              action.from.span(),
              action.from.at(),
              action.other.span(),
              action.other.at(),
              action.to.span(),
              action.to.at(),
              action.bytes);
    } else if (action.from.isPacked() && action.to.isPacked()) {
      Span.copy(
          action.from.span(), action.from.at(), action.to.span(), action.to.at(), action.bytes);
    } else if (action.bytes != action.room) {
      throw (action.bytes > action.room ? ErrorClass.TRUNCATE : ErrorClass.COUNT)
          .error(
              "a block of %d bytes does not match the %d that this %s has for it"
                  .formatted(action.bytes, action.room, schedule.kind()));
    } else {
      copy(
          action.from.bind(schedule.packer(), action.bytes),
          action.to.bind(schedule.unpacker(), action.room));
    }
  }

  private void copy(Convertor source, Convertor target) {
    if (source.isContiguous()) {
      target.unpack(source.memory(), 0, action.bytes);
    } else if (target.isContiguous()) {
      source.pack(target.memory(), 0, action.bytes);
    } else {
      Span between = schedule.landing(Math.min(action.bytes, COPY_CHUNK)).span();
      while (source.remaining() > 0) {
        long length = Math.min(source.remaining(), COPY_CHUNK);
        source.pack(between, 0, length);
        target.unpack(between, 0, length);
      }
    }
  }
}
