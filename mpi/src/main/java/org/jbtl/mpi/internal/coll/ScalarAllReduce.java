package org.jbtl.mpi.internal.coll;

import org.jbtl.mpi.internal.coll.Doubling.Arrival;
import org.jbtl.mpi.internal.coll.Doubling.Round;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Reduction;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.Shortcut;
import org.jbtl.mpool.internal.HeapArrays;
import org.jspecify.annotations.Nullable;

/**
 * The blocking allreduce of one number, on which iterative solvers wait at every step. It makes
 * {@link Doubling}'s moves with the number in a register, and leaves the rest to a schedule from
 * the first move that the {@link Shortcut} declines. Other ranks cannot tell the difference.
 */
public final class ScalarAllReduce {

  private ScalarAllReduce() {}

  /** Reduces the first elements of two arrays, or does nothing and returns false. */
  public static boolean run(
      Team team, @Nullable Object sent, @Nullable Object received, Reduction reduction) {
    Round[] rounds = team.scalarRounds();
    if (rounds == null
        || sent == null
        || received == null
        || !reduction.holdsWord(sent)
        || !reduction.holdsWord(received)) {
      return false;
    }
    Channel channel = team.channel(true);
    int bytes = (int) reduction.unit();
    // The call is counted when it ends, or by the schedule that takes it over.
    int number = team.counter().next();
    int signature =
        CallSignature.with(CallSignature.with(Collective.ALL_REDUCE.code(), reduction.id()), bytes);
    long partial = HeapArrays.firstWord(sent);
    for (int i = 0; i < rounds.length; i++) {
      Round round = rounds[i];
      if (round.sends()
          && !Shortcut.sendWord(channel, partial, bytes, round.peer(), number, signature)) {
        return handOver(team, rounds, partial, received, reduction, 2 * i);
      }
      if (round.arrival() == Arrival.NONE) {
        break;
      }
      if (!Shortcut.receiveWord(channel, bytes, round.peer(), number, signature)) {
        return handOver(team, rounds, partial, received, reduction, 2 * i + 1);
      }
      long word = Shortcut.lastWord(channel);
      if (round.arrival() == Arrival.TOTAL) {
        partial = word;
      } else {
        boolean left = round.arrival() == Arrival.LEFT_OPERAND;
        partial = reduction.applyToWords(left ? word : partial, left ? partial : word);
      }
    }
    team.counter().advance();
    HeapArrays.setFirstWord(received, partial);
    return true;
  }

  private static boolean handOver(
      Team team, Round[] rounds, long partial, Object received, Reduction reduction, int move) {
    int bytes = (int) reduction.unit();
    Schedule s = team.schedule(Collective.ALL_REDUCE, true);
    try {
      s.received.one(received, 1, TypeMap.of(Element.heldBy(received)));
      s.combineWith(reduction);
      Packed input = s.scratch.take(bytes);
      if (bytes == Long.BYTES) {
        input.span.putLong(0, partial);
      } else {
        input.span.putInt(0, (int) partial);
      }
      Doubling.plan(s, rounds, input, s.staging(s.received), bytes, move);
    } catch (RuntimeException e) {
      s.abandon(e);
      throw e;
    }
    s.run();
    return true;
  }
}
