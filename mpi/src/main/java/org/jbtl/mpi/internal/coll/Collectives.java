package org.jbtl.mpi.internal.coll;

import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpi.internal.op.Reduction;
import org.jbtl.mpool.Span;

/** Blocking collectives on small arrays, for the library's own bookkeeping. */
public final class Collectives {
  private static final TypeMap INTS = TypeMap.of(Element.INT);
  private static final TypeMap LONGS = TypeMap.of(Element.LONG);

  private Collectives() {}

  public static void barrier(Team team) {
    Schedule s = team.schedule(Collective.BARRIER, true);
    Barrier.plan(s);
    s.run();
  }

  /** Copies the root's primitive array into everyone's, within this rank's own group. */
  public static void broadcast(Team team, Object array, int root) {
    Schedule s = team.schedule(Collective.BCAST, true);
    s.received.one(array, Span.of(array).size(), TypeMap.BYTES);
    s.address(Schedule.Side.LOCAL);
    Broadcast.within(s, s.received, root);
    s.run();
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

  /** Returns the combination of all ranks' values; on an intercommunicator, the remote ranks'. */
  public static long allReduce(Team team, long value, Operator operator) {
    long[] result = new long[1];
    Schedule s = team.schedule(Collective.ALL_REDUCE, true);
    s.sent.one(new long[] {value}, 1, LONGS);
    s.received.one(result, 1, LONGS);
    AllReduce.plan(s, Reduction.of(operator, Element.LONG));
    s.run();
    return result[0];
  }

  /** Sends a parcel of any length to each rank, and returns those that came, joined in order. */
  public static int[] exchange(Team team, int[][] parcels) {
    int size = team.size();
    int[] lengths = new int[size];
    for (int rank = 0; rank < size; rank++) {
      lengths[rank] = parcels[rank].length;
    }
    int[] arriving = new int[size];
    Schedule s = team.schedule(Collective.ALL_TO_ALL, true);
    s.sent.even(lengths, 1, INTS, size);
    s.received.even(arriving, 1, INTS, size);
    AllToAll.plan(s);
    s.run();

    int[] starts = startsOf(lengths);
    int[] places = startsOf(arriving);
    int[] out = new int[starts[size]];
    int[] in = new int[places[size]];
    for (int rank = 0; rank < size; rank++) {
      System.arraycopy(parcels[rank], 0, out, starts[rank], lengths[rank]);
    }
    s = team.schedule(Collective.ALL_TO_ALL, true);
    s.sent.varying(out, lengths, starts, INTS, size);
    s.received.varying(in, arriving, places, INTS, size);
    AllToAll.plan(s);
    s.run();
    return in;
  }

  /**
   * Returns a schedule, still to be launched, that copies rank 0's {@code value} to all ranks. On
   * an intercommunicator that is rank 0 of the group that {@code leads}.
   */
  public static Schedule announce(Team team, long[] value, boolean leads) {
    Schedule s = team.schedule(Collective.CONSTRUCT, false);
    s.received.one(value, value.length, LONGS);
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
    Schedule s = team.schedule(Collective.ALL_GATHER, true);
    s.sent.one(mine, count, type);
    s.received.even(all, count, type, team.remoteSize());
    AllGather.plan(s);
    s.run();
  }

  private static int[] startsOf(int[] lengths) {
    int[] starts = new int[lengths.length + 1];
    for (int i = 0; i < lengths.length; i++) {
      starts[i + 1] = Math.addExact(starts[i], lengths[i]);
    }
    return starts;
  }
}
