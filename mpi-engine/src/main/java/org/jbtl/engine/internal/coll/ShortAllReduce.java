package org.jbtl.engine.internal.coll;

import java.util.Objects;
import org.jbtl.engine.Element;
import org.jbtl.engine.internal.coll.Doubling.Incoming;
import org.jbtl.engine.internal.coll.Doubling.Round;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a blocking allreduce of a few numbers, on which solvers wait at every
 * iteration. It makes {@link Doubling}'s moves for as long as each is over at once, and takes a
 * schedule only for the rest. Other ranks cannot tell the difference.
 */
public final class ShortAllReduce {
  /** More is worth a vector loop. */
  static final int MOST_BYTES = 128;

  private final Team team;
  private final Channel channel;
  private final Round[] rounds;
  private final long partial;

  // The last call that it could make, which a solver will make again.
  private @Nullable Object op;
  private @Nullable Predefined operation;
  private TypeMap type = TypeMap.BYTES;
  private long count;
  private int bytes;
  private int signature;

  public ShortAllReduce(Team team) {
    this.team = team;
    channel = team.channel(true);
    rounds = team.doubling;
    partial = team.pool.shortPartial.address();
  }

  @SuppressWarnings("ReferenceEquality") // neither has another equality
  public boolean isPreparedFor(Object someOp, @Nullable TypeMap someType, long someCount) {
    return someOp == op && someType == type && someCount == count;
  }

  /** Returns whether it is now prepared for such calls; {@code newOp} only identifies them. */
  public boolean prepare(Object newOp, Predefined newOperation, TypeMap newType, long newCount) {
    long length = newType.shortRun(newCount);
    if (length <= 0 || length > MOST_BYTES || !team.doublesAmongAll(length)) {
      return false;
    }
    op = newOp;
    operation = newOperation;
    type = newType;
    count = newCount;
    bytes = (int) length;
    signature = CallSignature.withReduction(CollectiveKind.ALL_REDUCE.code(), newOperation, length);
    return true;
  }

  /**
   * Makes the call that it is prepared for, or returns false with nothing done, as for any argument
   * that is wrong. In place, both buffers are the same.
   */
  public boolean run(
      @Nullable Object sent, long sentOffset, @Nullable Object received, long receivedOffset) {
    long from = FlatMemory.locate(sent, sentOffset, bytes, false);
    long to = FlatMemory.locate(received, receivedOffset, bytes, true);
    if ((from | to) < 0
        || !team.mayCallWithoutSchedule()
        || !type.isComputableIn(Element.heldBy(sent))
        || !type.isComputableIn(Element.heldBy(received))) {
      return false;
    }
    int moves;
    try {
      moves = exchange(sent, from);
    } catch (RuntimeException | Error e) {
      team.counter.advance();
      throw e;
    }
    if (moves == Doubling.MOVES_PER_ROUND * rounds.length) {
      team.counter.advance();
      return FlatMemory.write(received, to, partial, bytes);
    }
    finishBySchedule(moves, received, receivedOffset);
    return true;
  }

  /** Returns how many moves it has made. */
  private int exchange(@Nullable Object sent, long from) {
    int number = team.counter.next();
    FlatMemory.read(sent, from, partial, bytes);
    for (int i = 0; i < rounds.length; i++) {
      Round round = rounds[i];
      int peer = round.peer();
      if (round.sends() && !channel.trySendSigned(null, partial, bytes, peer, number, signature)) {
        return Doubling.MOVES_PER_ROUND * i;
      }
      if (round.incoming() == Incoming.NONE) {
        break;
      }
      if (channel.awaitNext(peer, number, signature, bytes) != bytes) {
        return Doubling.MOVES_PER_ROUND * i + 1;
      }
      long arrived = channel.nextData();
      if (round.incoming() == Incoming.TOTAL) {
        Raw.copy(arrived, partial, bytes);
      } else {
        boolean left = round.incoming() == Incoming.LEFT_OPERAND;
        Objects.requireNonNull(operation)
            .applyAt(left ? arrived : partial, left ? partial : arrived, partial, bytes);
      }
      channel.takeNext(peer, bytes);
    }
    return Doubling.MOVES_PER_ROUND * rounds.length;
  }

  private void finishBySchedule(int moves, @Nullable Object received, long receivedOffset) {
    Schedule s = team.schedule(CollectiveKind.ALL_REDUCE, true);
    try {
      s.combineWith(Objects.requireNonNull(operation), bytes);
      Packed input = s.scratch.take(bytes);
      Span.copy(team.pool.shortPartial, 0, input.span(), 0, bytes);
      s.received.one(received, receivedOffset, count, type);
      Packed output = s.staging(s.received);
      Doubling.plan(s, rounds, moves, input, output, bytes);
      s.deliver(output, s.received);
      s.run();
    } catch (RuntimeException e) {
      s.abandon(e);
      throw e;
    }
  }
}
