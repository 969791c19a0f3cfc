package org.jbtl.engine.internal.comm;

import java.util.Arrays;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.ContextIds;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Schedule;
import org.jbtl.engine.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Derives contexts from others, on the same worker. Each method is collective, and a blocking one
 * is a part of a call that its caller has opened on the parent's team. Contexts with no process in
 * common can share an id, as the parts of a split do.
 */
public final class Contexts {
  /** A context that is usable once {@code completion} is done. */
  public record Pending(Context context, Operation completion) {}

  /** Marks the proposal of a rank that keeps to one worker, and makes it the highest. */
  private static final long UNMOVABLE = ContextIds.LIMIT;

  private static final int COLOUR = 0;
  private static final int KEY = 1;
  private static final int PROPOSAL = 2;
  private static final int CHOICE = 3;

  private Contexts() {}

  public static Context duplicate(Context parent) {
    return open(parent.twinOn(parent.worker()), agree(parent));
  }

  /** The caller holds the worker's lock. */
  public static Pending startDuplicate(Context parent) {
    Context twin = parent.twinOn(parent.worker());
    long[] id = {newId(parent)};
    Schedule schedule = InternalCollectives.shareContext(parent.team(), id, leads(parent));
    schedule.onSuccess(() -> twin.open(id[0]));
    schedule.launch();
    return new Pending(twin, schedule);
  }

  /** Returns the context of the ranks with this colour, by key, or null for UNDEFINED. */
  public static @Nullable Context split(Context parent, int colour, int key) {
    if (colour < 0 && colour != ProcessGroup.UNDEFINED) {
      throw ErrorClass.ARG.error("a colour is UNDEFINED or not negative, but this is " + colour);
    }
    long[] choices = InternalCollectives.allGather(parent.team(), colour, key, propose(parent));
    if (colour == ProcessGroup.UNDEFINED) {
      return null;
    }
    long[] order = new long[parent.size()];
    long highest = 0;
    int count = 0;
    for (int rank = 0; rank < parent.size(); rank++) {
      if (choices[rank * CHOICE + COLOUR] == colour) {
        order[count++] = choices[rank * CHOICE + KEY] << Integer.SIZE | rank;
        highest = Math.max(highest, choices[rank * CHOICE + PROPOSAL]);
      }
    }
    Arrays.sort(order, 0, count);
    long[] members = new long[count];
    for (int i = 0; i < count; i++) {
      members[i] = parent.group().processAt((int) order[i]);
    }
    return open(parent.child(ProcessGroup.of(members), null), highest);
  }

  /** Returns a colour that the ranks on this host have in common. */
  public static int hostColour(Context parent) {
    int rank = 0;
    while (!parent.worker().peers().isLocal(parent.group().processAt(rank))) {
      rank++;
    }
    return rank;
  }

  /**
   * Returns the context of {@code members}, or null if this process is not among them. Ranks may
   * name different groups if these have no process in common.
   */
  public static @Nullable Context create(
      Context parent, ProcessGroup members, @Nullable Topology topology) {
    checkSubset(parent, members);
    long agreed = agree(parent);
    return isMember(parent, members) ? open(parent.child(members, topology), agreed) : null;
  }

  /** As {@link #create}, but only the members take part. */
  public static @Nullable Context createAmong(Context parent, ProcessGroup members, int tag) {
    SetupChannel.checkTag(tag);
    checkSubset(parent, members);
    if (!isMember(parent, members)) {
      return null;
    }
    Context child = parent.child(members, null);
    SetupChannel setup = new SetupChannel(parent.sideChannel(Context.GROUP_CREATION), tag);
    long digest = Arrays.hashCode(members.toArray());
    long[] id = {newId(parent), digest};
    // The id goes down a binary tree. One for another group was sent to a call that failed.
    int rank = child.rank();
    if (rank > 0) {
      do {
        setup.receive(id, parent.group().rankOf(members.processAt((rank - 1) / 2)));
      } while (id[1] != digest);
    }
    for (int below = 2 * rank + 1; below <= 2 * rank + 2 && below < members.size(); below++) {
      setup.send(id, parent.group().rankOf(members.processAt(below)));
    }
    return child.open(id[0]);
  }

  /** Joins the groups of an intercommunicator; the one that asks to be {@code high} comes last. */
  public static Context merge(Context parent, boolean high) {
    boolean remoteHigh =
        InternalCollectives.allReduce(parent.team(), high ? 1 : 0, Operator.MAX) == 1;
    boolean first = high == remoteHigh ? leads(parent) : remoteHigh;
    ProcessGroup members =
        first ? parent.group().union(parent.peers()) : parent.peers().union(parent.group());
    return open(parent.child(members, null), agree(parent));
  }

  static long newId(Context parent) {
    return parent.worker().family().contextIds().next();
  }

  private static long propose(Context parent) {
    return newId(parent) | (parent.worker().family().mayMoveFrom(parent.worker()) ? 0 : UNMOVABLE);
  }

  /** Every rank contributes, so none gets a context that another has refused to make. */
  private static long agree(Context parent) {
    long mine = propose(parent);
    long highest = InternalCollectives.allReduce(parent.team(), mine, Operator.MAX);
    return parent.isInter()
        ? InternalCollectives.allReduce(parent.team(), Math.max(mine, highest), Operator.MAX)
        : highest;
  }

  private static Context open(Context context, long agreed) {
    context.movable = agreed < UNMOVABLE && !context.isInter();
    return context.open(agreed & ~UNMOVABLE);
  }

  /** Returns whether this rank's group makes the id, as an intracommunicator's does. */
  static boolean leads(Context parent) {
    return parent.group().processAt(0) <= parent.peers().processAt(0);
  }

  private static boolean isMember(Context parent, ProcessGroup members) {
    return members.rankOf(parent.group().processAt(parent.rank())) != ProcessGroup.UNDEFINED;
  }

  private static void checkSubset(Context parent, ProcessGroup members) {
    if (!parent.group().contains(members)) {
      throw ErrorClass.GROUP.error("the group has processes that are not in the communicator");
    }
  }
}
