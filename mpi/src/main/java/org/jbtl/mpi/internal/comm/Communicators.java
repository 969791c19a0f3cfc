package org.jbtl.mpi.internal.comm;

import java.util.Arrays;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpi.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Derives communicators from others; each method is collective, and a blocking one is a part of a
 * call that its caller has opened on the parent's team. Communicators with no process in common can
 * share it, as the parts of a split do.
 */
public final class Communicators {
  /** A communicator that is usable once {@code completion} is done. */
  public record Pending(Communicator communicator, Operation completion) {}

  private static final int COLOUR = 0;
  private static final int KEY = 1;
  private static final int CONTEXT = 2;
  private static final int CHOICE = 3;

  private Communicators() {}

  public static Communicator duplicate(Communicator parent) {
    return parent.twin().open(agreeOnContext(parent));
  }

  public static Pending startDuplicate(Communicator parent) {
    Communicator twin = parent.twin();
    long[] context = {parent.engine().newContext()};
    Schedule schedule = Collectives.announce(parent.team(), context, leads(parent));
    schedule.onSuccess(() -> twin.open(context[0]));
    schedule.launch();
    return new Pending(twin, schedule);
  }

  /** Returns the communicator of the ranks with this colour, by key, or null for UNDEFINED. */
  public static @Nullable Communicator split(Communicator parent, int colour, int key) {
    if (colour < 0 && colour != Groups.UNDEFINED) {
      throw ErrorClass.ARG.error("a colour is UNDEFINED or not negative, but this is " + colour);
    }
    long[] choices =
        Collectives.allGather(parent.team(), colour, key, parent.engine().newContext());
    if (colour == Groups.UNDEFINED) {
      return null;
    }
    long[] order = new long[parent.size()];
    int count = 0;
    for (int rank = 0; rank < parent.size(); rank++) {
      if (choices[rank * CHOICE + COLOUR] == colour) {
        order[count++] = choices[rank * CHOICE + KEY] << Integer.SIZE | rank;
      }
    }
    Arrays.sort(order, 0, count);
    int[] members = new int[count];
    for (int i = 0; i < count; i++) {
      members[i] = parent.group()[(int) order[i]];
    }
    return parent.child(members, null, null).open(choices[CONTEXT]);
  }

  /** Returns a colour that the ranks on this host have in common. */
  public static int hostColour(Communicator parent) {
    int rank = 0;
    while (!parent.engine().peer(parent.group()[rank]).local()) {
      rank++;
    }
    return rank;
  }

  /**
   * Returns the communicator of {@code members}, or null if this process is not among them. Ranks
   * may name different groups if these have no process in common.
   */
  public static @Nullable Communicator create(
      Communicator parent, int[] members, @Nullable Topology topology) {
    checkSubset(parent, members);
    long context = agreeOnContext(parent);
    return isMember(parent, members) ? parent.child(members, null, topology).open(context) : null;
  }

  /** As {@link #create}, but only the members take part. */
  public static @Nullable Communicator createAmong(Communicator parent, int[] members, int tag) {
    Letters.checkTag(tag);
    checkSubset(parent, members);
    if (!isMember(parent, members)) {
      return null;
    }
    Communicator child = parent.child(members, null, null);
    Letters letters = new Letters(parent.sideChannel(Communicator.GROUP_CREATION), tag);
    long digest = Arrays.hashCode(members);
    long[] context = {parent.engine().newContext(), digest};
    // The context goes down a binary tree. One for another group was sent to a call that failed.
    int rank = child.rank();
    if (rank > 0) {
      do {
        letters.receive(context, Groups.rankOf(parent.group(), members[(rank - 1) / 2]));
      } while (context[1] != digest);
    }
    for (int below = 2 * rank + 1; below <= 2 * rank + 2 && below < members.length; below++) {
      letters.send(context, Groups.rankOf(parent.group(), members[below]));
    }
    return child.open(context[0]);
  }

  /** Joins the groups of an intercommunicator; the one that asks to be {@code high} comes last. */
  public static Communicator merge(Communicator parent, boolean high) {
    boolean remoteHigh = Collectives.allReduce(parent.team(), high ? 1 : 0, Operator.MAX) == 1;
    boolean first = high == remoteHigh ? leads(parent) : remoteHigh;
    int[] members =
        first
            ? Groups.concatenate(parent.group(), parent.peers())
            : Groups.concatenate(parent.peers(), parent.group());
    return parent.child(members, null, null).open(agreeOnContext(parent));
  }

  /** Every rank contributes, so none gets a communicator that another has refused to make. */
  private static long agreeOnContext(Communicator parent) {
    long mine = parent.engine().newContext();
    long highest = Collectives.allReduce(parent.team(), mine, Operator.MAX);
    return parent.isInter()
        ? Collectives.allReduce(parent.team(), Math.max(mine, highest), Operator.MAX)
        : highest;
  }

  /** Returns whether this rank's group makes the context, as an intracommunicator's does. */
  private static boolean leads(Communicator parent) {
    return parent.group()[0] <= parent.peers()[0];
  }

  private static boolean isMember(Communicator parent, int[] members) {
    return Groups.rankOf(members, parent.group()[parent.rank()]) != Groups.UNDEFINED;
  }

  private static void checkSubset(Communicator parent, int[] members) {
    if (!Groups.contains(parent.group(), members)) {
      throw ErrorClass.GROUP.error("the group has processes that are not in the communicator");
    }
  }
}
