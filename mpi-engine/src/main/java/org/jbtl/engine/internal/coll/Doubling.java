package org.jbtl.engine.internal.coll;

import java.util.ArrayList;
import java.util.List;

/**
 * One rank's moves in an allreduce by recursive doubling. The first ranks pair up until a power of
 * two is left; those then swap partial results at each distance, and hand the total back.
 */
final class Doubling {
  /** The messages of one round: first the partial result leaves, then an operand or total comes. */
  record Round(int peer, boolean sends, Incoming incoming) {}

  /** What becomes of the message that a round receives. */
  enum Incoming {
    NONE,
    LEFT_OPERAND,
    RIGHT_OPERAND,
    TOTAL
  }

  /** In a star, every rank but 0 hands its data over and waits, as the odd rank of a pair does. */
  static final Round[] SPOKE = {new Round(0, true, Incoming.TOTAL)};

  private Doubling() {}

  static Round[] rounds(int rank, int size) {
    int players = Integer.highestOneBit(size);
    int pairs = size - players;
    boolean paired = rank < 2 * pairs;
    if (paired && rank % 2 == 1) {
      return new Round[] {new Round(rank - 1, true, Incoming.TOTAL)};
    }
    List<Round> rounds = new ArrayList<>();
    if (paired) {
      rounds.add(new Round(rank + 1, false, Incoming.RIGHT_OPERAND));
    }
    int me = paired ? rank / 2 : rank - pairs;
    for (int distance = 1; distance < players; distance <<= 1) {
      int partner = rankOfPlayer(me ^ distance, pairs);
      rounds.add(
          new Round(
              partner, true, partner < rank ? Incoming.LEFT_OPERAND : Incoming.RIGHT_OPERAND));
    }
    if (paired) {
      rounds.add(new Round(rank + 1, true, Incoming.NONE));
    }
    return rounds.toArray(new Round[0]);
  }

  /** Plans the rounds, from {@code input} to {@code output}. */
  static void plan(Schedule s, Round[] rounds, Packed input, Packed output, long bytes) {
    if (rounds.length == 1 && rounds[0].incoming == Incoming.TOTAL) {
      s.send(input, 0, bytes, rounds[0].peer);
      s.fence();
      s.receiveAndWait(output, 0, bytes, rounds[0].peer);
      return;
    }
    int stages = 0;
    for (Round round : rounds) {
      stages += round.incoming == Incoming.NONE ? 0 : 1;
    }
    Alternation areas = s.alternation.begin(s, input, output, bytes, stages);
    for (Round round : rounds) {
      Packed partial = areas.current();
      if (round.sends) {
        s.send(partial, 0, bytes, round.peer);
      }
      if (round.incoming == Incoming.LEFT_OPERAND) {
        s.receiveAsLeft(partial, 0, areas.next(), 0, bytes, round.peer);
      } else if (round.incoming == Incoming.RIGHT_OPERAND) {
        s.receiveAsRight(partial, 0, areas.next(), 0, bytes, round.peer);
      }
    }
  }

  static int rankOfPlayer(int player, int pairs) {
    return player < pairs ? 2 * player : player + pairs;
  }
}
