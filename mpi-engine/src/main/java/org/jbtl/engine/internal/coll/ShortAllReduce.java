package org.jbtl.engine.internal.coll;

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

  private ShortAllReduce() {}

  /**
   * Makes the call, or returns false with nothing done, as for any argument that is wrong. In
   * place, both buffers are the same.
   */
  public static boolean run(
      Team team,
      Predefined operation,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      TypeMap type) {
    long length = type.shortRun(count);
    if (length <= 0
        || length > MOST_BYTES
        || !team.mayDoubleWithoutSchedule(length)
        || !type.isComputableIn(Element.heldBy(sent))
        || !type.isComputableIn(Element.heldBy(received))) {
      return false;
    }
    Object from = FlatMemory.handleOf(sent, sentOffset, length, false);
    Object to = FlatMemory.handleOf(received, receivedOffset, length, true);
    if (from == null || to == null) {
      return false;
    }
    int bytes = (int) length;
    long partial = team.pool.shortPartial.address();
    FlatMemory.read(sent, from, sentOffset, partial, bytes);
    int moves;
    try {
      moves = exchange(team, operation, partial, bytes);
    } catch (RuntimeException | Error e) {
      team.counter.advance();
      throw e;
    }
    if (moves == Doubling.MOVES_PER_ROUND * team.doubling.length) {
      team.counter.advance();
      return FlatMemory.write(received, to, receivedOffset, partial, bytes);
    }
    finishBySchedule(team, operation, moves, received, receivedOffset, count, type);
    return true;
  }

  /** Returns how many moves it has made. */
  private static int exchange(Team team, Predefined operation, long partial, int bytes) {
    Channel channel = team.channel(true);
    Round[] rounds = team.doubling;
    int number = team.counter.next();
    int signature = CallSignature.withReduction(CollectiveKind.ALL_REDUCE.code(), operation, bytes);
    for (int i = 0; i < rounds.length; i++) {
      Round round = rounds[i];
      int peer = round.peer();
      if (round.sends() && !channel.trySendSigned(partial, bytes, peer, number, signature)) {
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
        operation.applyAt(left ? arrived : partial, left ? partial : arrived, partial, bytes);
      }
      channel.takeNext(peer, bytes);
    }
    return Doubling.MOVES_PER_ROUND * rounds.length;
  }

  private static void finishBySchedule(
      Team team,
      Predefined operation,
      int moves,
      @Nullable Object received,
      long receivedOffset,
      long count,
      TypeMap type) {
    long bytes = type.shortRun(count);
    Schedule s = team.schedule(CollectiveKind.ALL_REDUCE, true);
    try {
      s.combineWith(operation, bytes);
      Packed partial = s.scratch.take(bytes);
      Span.copy(team.pool.shortPartial, 0, partial.span, 0, bytes);
      s.received.one(received, receivedOffset, count, type);
      Packed output = s.staging(s.received);
      Doubling.plan(s, team.doubling, moves, partial, output, bytes);
      s.deliver(output, s.received);
      s.run();
    } catch (RuntimeException e) {
      s.abandon(e);
      throw e;
    }
  }
}
