package org.jbtl.mpi.internal.comm;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jspecify.annotations.Nullable;

/** A group, or two, with one channel for the program's messages and one for collectives. */
public final class Communicator {
  private final int rank;
  private final int[] group;
  private final Channel pointToPoint;
  private final Channel collective;

  public Communicator(
      Engine engine, long context, int rank, int[] group, int @Nullable [] remoteGroup) {
    int[] addressed = remoteGroup == null ? group : remoteGroup;
    this.rank = rank;
    this.group = group;
    this.pointToPoint = new Channel(engine, context, rank, addressed);
    this.collective = new Channel(engine, context + 1, rank, addressed).forCollectives();
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.length;
  }

  public Channel pointToPoint() {
    return pointToPoint;
  }

  public Channel collective() {
    return collective;
  }

  public void setName(String name) {
    pointToPoint.setName(name);
    collective.setName(name);
  }
}
