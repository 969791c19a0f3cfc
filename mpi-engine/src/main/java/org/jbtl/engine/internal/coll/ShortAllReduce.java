package org.jbtl.engine.internal.coll;

import org.jbtl.engine.Element;
import org.jbtl.engine.internal.coll.Doubling.Incoming;
import org.jbtl.engine.internal.coll.Doubling.Round;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a blocking allreduce of a few numbers, on which solvers wait at every
 * iteration. It makes {@link Doubling}'s moves for as long as each is over at once, and adds the
 * rest to the schedule. Other ranks cannot tell the difference.
 */
public final class ShortAllReduce {
  /** More is worth a vector loop. */
  private static final int MOST_BYTES = 128;

  private ShortAllReduce() {}

  /** Plans the call, or returns false with nothing done. In place, both buffers are the same. */
  public static boolean plan(
      Schedule s,
      Reduction reduction,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      TypeMap type) {
    long length = type.shortRun(count);
    if (length <= 0
        || length > MOST_BYTES
        || !(reduction instanceof Predefined operation)
        || !s.isBlocking()
        || !s.team().doublesAmongAll()
        || s.isLong(length)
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
    s.combineWith(reduction, bytes);
    Packed partial = s.scratch.take(2L * bytes);
    long address = partial.span.address();
    FlatMemory.read(sent, from, sentOffset, address, bytes);
    Round[] rounds = s.team().doubling;
    int moves = exchange(s, rounds, operation, address, bytes);
    if (moves == Doubling.MOVES_PER_ROUND * rounds.length) {
      return FlatMemory.write(received, to, receivedOffset, address, bytes);
    }
    s.received.one(received, receivedOffset, count, type);
    Packed output = s.staging(s.received);
    Doubling.plan(s, rounds, moves, partial, output, bytes);
    s.deliver(output, s.received);
    return true;
  }

  /** Returns how many moves it has made. As many bytes again follow {@code partial}, to work in. */
  private static int exchange(
      Schedule s, Round[] rounds, Predefined operation, long partial, int bytes) {
    Channel channel = s.team().channel(true);
    for (int i = 0; i < rounds.length; i++) {
      Round round = rounds[i];
      int peer = round.peer();
      if (round.sends()
          && !channel.trySendSigned(partial, bytes, peer, s.number(), s.signature())) {
        return Doubling.MOVES_PER_ROUND * i;
      }
      if (round.incoming() == Incoming.NONE) {
        break;
      }
      if (channel.awaitNext(peer, s.number(), s.signature(), bytes) != bytes) {
        return Doubling.MOVES_PER_ROUND * i + 1;
      }
      long arrived = channel.nextData(peer);
      if (round.incoming() == Incoming.LEFT_OPERAND) {
        operation.applyInPlace(arrived, partial, bytes);
      } else if (round.incoming() == Incoming.RIGHT_OPERAND) {
        Raw.copy(arrived, partial + bytes, bytes);
        operation.applyInPlace(partial, partial + bytes, bytes);
        Raw.copy(partial + bytes, partial, bytes);
      } else {
        Raw.copy(arrived, partial, bytes);
      }
      channel.takeNext(peer, bytes);
    }
    return Doubling.MOVES_PER_ROUND * rounds.length;
  }
}
