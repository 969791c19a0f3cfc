package org.jbtl.engine.internal.comm;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Objects;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.p2p.ControlMessages;
import org.jbtl.engine.internal.p2p.MessageLayer;
import org.jspecify.annotations.Nullable;

/**
 * One decision on which all surviving members agree, whoever dies meanwhile.
 *
 * <p>Each member sends its vote to the coordinator, the lowest member that it has not lost. That
 * one decides once it has a vote from every member that it has not lost, and tells them. If it
 * dies, some may have been told, so its successor asks everyone; a member that knows the decision
 * answers with that, even after its call has returned. A loss is seen only after all that the dead
 * member sent, so nobody both votes again and hears the old decision.
 */
public final class Agreement extends PolledOperation {
  // A message: context (8) | number of the agreement (4) | kind (1) | a Vote, unless it is a query.
  private static final byte VOTE = 0;
  private static final byte QUERY = 1;
  private static final byte DECISION = 2;
  private static final int HEADER = Long.BYTES + Integer.BYTES + 1;

  private final Context context;
  private final MessageLayer layer;
  private final ProcessGroup members;
  private final int self;
  private final int number;
  private final BitSet voters = new BitSet();

  /** The members that are to be told the decision. */
  private final BitSet listeners = new BitSet();

  private @Nullable Vote own;
  private @Nullable Vote tally;
  private @Nullable Vote decision;
  private int coordinator = -1;
  private int awaited = -1;

  Agreement(Context context, ProcessGroup members, int number) {
    this.context = context;
    this.members = members;
    this.number = number;
    layer = context.worker().layer();
    self = members.rankOf(context.worker().peers().self());
  }

  /** Returns the decision of an agreement that is done. */
  public Vote decision() {
    return Objects.requireNonNull(decision);
  }

  @Override
  public String describe() {
    return "an agreement on "
        + context.name()
        + " that needs "
        + layer.endpointTo(members.processAt(coordinator == self ? awaited : coordinator));
  }

  @Override
  protected boolean isTimed() {
    return false;
  }

  @Override
  protected void advance() {
    Vote mine = Objects.requireNonNull(own);
    if (decision == null && (coordinator < 0 || isLost(coordinator))) {
      followNextCoordinator(mine);
    }
    if (decision == null && coordinator == self) {
      decideIfComplete();
    }
    if (decision != null) {
      finish();
    }
  }

  void enter(Vote vote) {
    own = vote;
    count(self, vote);
    advance();
  }

  void onMessage(int sender, ByteBuffer body) {
    byte kind = body.get();
    if (kind == DECISION) {
      listeners.clear(sender);
      decide(Objects.requireNonNullElse(decision, Vote.read(body)));
      return;
    }
    if (kind == VOTE) {
      count(sender, Vote.read(body));
    }
    listeners.set(sender);
    if (decision != null) {
      decide(decision);
    }
  }

  private void followNextCoordinator(Vote mine) {
    do {
      coordinator++;
    } while (isLost(coordinator));
    if (coordinator != self) {
      send(coordinator, VOTE, mine.toBytes());
    } else if (self > 0) {
      for (int member = self + 1; member < members.size(); member++) {
        send(member, QUERY, new byte[0]);
      }
    }
  }

  private void decideIfComplete() {
    int missing = Math.max(awaited, 0);
    while (missing < members.size() && (voters.get(missing) || isLost(missing))) {
      missing++;
    }
    if (missing == members.size()) {
      Vote all = Objects.requireNonNull(tally);
      decide(all.with(new Vote(-1, 0, context.recovery().lostMembers(), all.acknowledged())));
    } else if (missing != awaited) {
      awaited = missing;
      layer.watch(members.processAt(missing));
    }
  }

  private void count(int member, Vote vote) {
    voters.set(member);
    tally = tally == null ? vote : tally.with(vote);
  }

  private void decide(Vote result) {
    decision = result;
    listeners.stream().forEach(member -> send(member, DECISION, result.toBytes()));
    listeners.clear();
  }

  private boolean isLost(int member) {
    return member != self && layer.isLost(members.processAt(member));
  }

  private void send(int member, byte kind, byte[] vote) {
    layer
        .control()
        .send(
            members.processAt(member),
            ControlMessages.Topic.AGREEMENT,
            ByteBuffer.allocate(HEADER + vote.length)
                .putLong(context.id())
                .putInt(number)
                .put(kind)
                .put(vote)
                .array());
  }
}
