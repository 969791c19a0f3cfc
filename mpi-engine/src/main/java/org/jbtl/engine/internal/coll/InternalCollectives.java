package org.jbtl.engine.internal.coll;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.mpool.Span;

/**
 * Blocking collectives on small arrays, for the library's own bookkeeping. Each takes the worker's
 * lock itself.
 */
public final class InternalCollectives {
  private static final TypeMap INTS = TypeMap.of(Element.INT);
  private static final TypeMap LONGS = TypeMap.of(Element.LONG);

  private InternalCollectives() {}

  public static void barrier(Team team) {
    team.worker().enter();
    try {
      Schedule s = team.schedule(CollectiveKind.BARRIER, true);
      Barrier.plan(s);
      s.run();
    } finally {
      team.worker().leave();
    }
  }

  /** Copies the root's primitive array into everyone's, within this rank's own group. */
  public static void broadcast(Team team, Object array, int root) {
    team.worker().enter();
    try {
      Schedule s = team.schedule(CollectiveKind.BCAST, true);
      s.received.one(array, 0, Span.of(array).size(), TypeMap.BYTES);
      s.address(Schedule.Side.LOCAL);
      Broadcast.within(s, s.received, root);
      s.run();
    } finally {
      team.worker().leave();
    }
  }

  /** One phase of a call: sends a primitive array to one rank, or receives it from one. */
  public static void transfer(Team team, Object array, int peer, boolean sending) {
    team.worker().enter();
    try {
      Schedule s = team.schedule(CollectiveKind.ALL_TO_ALL, true);
      Blocks data = sending ? s.sent : s.received;
      data.one(array, 0, Span.of(array).size(), TypeMap.BYTES);
      if (sending) {
        s.send(data, 0, peer);
      } else {
        s.collect(data, 0, peer);
      }
      s.run();
    } finally {
      team.worker().leave();
    }
  }

  /** Returns all ranks' equally long arrays, one after the other. */
  public static long[] allGather(Team team, long... mine) {
    long[] all = new long[mine.length * team.remoteSize()];
    allGather(team, mine, mine.length, LONGS, all);
    return all;
  }

  /** Returns all ranks' equally long arrays, one after the other. */
  public static byte[] allGather(Team team, byte[] mine) {
    byte[] all = new byte[mine.length * team.remoteSize()];
    allGather(team, mine, mine.length, TypeMap.BYTES, all);
    return all;
  }

  /** Returns each rank's array, whatever its length. */
  public static List<byte[]> allGatherAny(Team team, byte[] mine) {
    int each = Integer.BYTES + (int) allReduce(team, mine.length, Operator.MAX);
    ByteBuffer all =
        ByteBuffer.wrap(
            allGather(team, ByteBuffer.allocate(each).putInt(mine.length).put(mine).array()));
    List<byte[]> parts = new ArrayList<>();
    for (int rank = 0; rank < team.size(); rank++) {
      parts.add(new byte[all.position(rank * each).getInt()]);
      all.get(parts.getLast());
    }
    return parts;
  }

  /** Returns the combination of all ranks' values; on an intercommunicator, the remote ranks'. */
  public static long allReduce(Team team, long value, Operator operator) {
    team.worker().enter();
    try {
      long[] result = new long[1];
      Schedule s = team.schedule(CollectiveKind.ALL_REDUCE, true);
      s.sent.one(new long[] {value}, 0, 1, LONGS);
      s.received.one(result, 0, 1, LONGS);
      AllReduce.plan(s, Reduction.of(operator, Element.LONG));
      s.run();
      return result[0];
    } finally {
      team.worker().leave();
    }
  }

  /** Sends a parcel of any length to each rank, and returns those that came, joined in order. */
  public static int[] exchange(Team team, int[][] parcels) {
    int[] lengths = new int[team.size()];
    for (int rank = 0; rank < lengths.length; rank++) {
      lengths[rank] = parcels[rank].length;
    }
    int[] arriving = allToAll(team, lengths);
    int[] starts = startsOf(lengths);
    int[] out = new int[starts[lengths.length]];
    int[] in = new int[startsOf(arriving)[lengths.length]];
    for (int rank = 0; rank < lengths.length; rank++) {
      System.arraycopy(parcels[rank], 0, out, starts[rank], lengths[rank]);
    }
    allToAll(team, out, lengths, in, arriving, INTS);
    return in;
  }

  /** Gives each rank one number, and returns each rank's for this one. */
  public static int[] allToAll(Team team, int[] numbers) {
    team.worker().enter();
    try {
      int[] arriving = new int[team.size()];
      Schedule s = team.schedule(CollectiveKind.ALL_TO_ALL, true);
      s.sent.even(numbers, 0, 1, INTS, team.size());
      s.received.even(arriving, 0, 1, INTS, team.size());
      AllToAll.plan(s);
      s.run();
      return arriving;
    } finally {
      team.worker().leave();
    }
  }

  /** Exchanges blocks of these counts, which lie back to back. */
  public static void allToAll(
      Team team,
      Object sent,
      int[] sentCounts,
      Object received,
      int[] receivedCounts,
      TypeMap type) {
    team.worker().enter();
    try {
      Schedule s = team.schedule(CollectiveKind.ALL_TO_ALL, true);
      s.sent.varying(sent, 0, sentCounts, startsOf(sentCounts), type, team.size());
      s.received.varying(received, 0, receivedCounts, startsOf(receivedCounts), type, team.size());
      AllToAll.plan(s);
      s.run();
    } finally {
      team.worker().leave();
    }
  }

  /**
   * Returns a schedule, still to be launched, that copies rank 0's {@code value} to all ranks. On
   * an intercommunicator that is rank 0 of the group that {@code leads}. The caller holds the lock.
   */
  public static Schedule shareContext(Team team, long[] value, boolean leads) {
    Schedule s = team.schedule(CollectiveKind.CONSTRUCT, false);
    s.received.one(value, 0, value.length, LONGS);
    if (!leads) {
      Broadcast.fromRemote(s, s.received, 0);
      return s;
    }
    if (team.isInter() && team.rank() == 0) {
      s.send(s.received, 0, 0);
    }
    s.address(Schedule.Side.LOCAL);
    Broadcast.within(s, s.received, 0);
    return s;
  }

  private static void allGather(Team team, Object mine, int count, TypeMap type, Object all) {
    team.worker().enter();
    try {
      Schedule s = team.schedule(CollectiveKind.ALL_GATHER, true);
      s.sent.one(mine, 0, count, type);
      s.received.even(all, 0, count, type, team.remoteSize());
      AllGather.plan(s);
      s.run();
    } finally {
      team.worker().leave();
    }
  }

  private static int[] startsOf(int[] lengths) {
    int[] starts = new int[lengths.length + 1];
    for (int i = 0; i < lengths.length; i++) {
      starts[i + 1] = Math.addExact(starts[i], lengths[i]);
    }
    return starts;
  }
}
