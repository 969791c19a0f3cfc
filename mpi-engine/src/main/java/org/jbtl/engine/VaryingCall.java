package org.jbtl.engine;

import static org.jbtl.engine.Collectives.hasShare;
import static org.jbtl.engine.Collectives.isInPlace;

import org.jbtl.engine.internal.coll.AllGather;
import org.jbtl.engine.internal.coll.AllToAll;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.Gather;
import org.jbtl.engine.internal.coll.Neighbors;
import org.jbtl.engine.internal.coll.Scatter;
import org.jbtl.engine.internal.coll.Schedule;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/** The collectives with a count for each rank: what each makes of its arguments. */
enum VaryingCall {
  GATHER(CollectiveKind.GATHER),
  SCATTER(CollectiveKind.SCATTER),
  ALL_GATHER(CollectiveKind.ALL_GATHER),
  ALL_TO_ALL(CollectiveKind.ALL_TO_ALL),
  NEIGHBOR_ALL_GATHER(CollectiveKind.NEIGHBOR),
  NEIGHBOR_ALL_TO_ALL(CollectiveKind.NEIGHBOR);

  private static final int EVEN_FORMS = EvenCall.values().length;

  final CollectiveKind kind;

  VaryingCall(CollectiveKind kind) {
    this.kind = kind;
  }

  @SuppressWarnings("EnumOrdinal") // it never leaves the process
  int form() {
    return EVEN_FORMS + ordinal();
  }

  /** Checks the arguments of a call, and plans it. */
  void plan(
      Schedule s,
      Context context,
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      int root) {
    switch (this) {
      case GATHER -> {
        if (hasShare(s.team(), root, sent)) {
          refuseRootsForm(sent, root);
          s.sent.one(sent, sentOffset, sentCount, sentType.committed());
        }
        if (s.team().isRoot(root)) {
          s.received.varying(
              received,
              receivedOffset,
              receivedCounts,
              receivedDisplacements,
              receivedType.committed(),
              s.team().remoteSize());
        }
        Gather.plan(s, root, /* even= */ false);
      }
      case SCATTER -> {
        if (s.team().isRoot(root)) {
          s.sent.varying(
              sent,
              sentOffset,
              sentCounts,
              sentDisplacements,
              sentType.committed(),
              s.team().remoteSize());
        }
        if (hasShare(s.team(), root, received)) {
          refuseRootsForm(received, root);
          s.received.one(received, receivedOffset, receivedCount, receivedType.committed());
        }
        Scatter.plan(s, root, /* even= */ false);
      }
      case ALL_GATHER -> {
        if (isInPlace(sent)) {
          s.team().checkInPlace();
        } else {
          s.sent.one(sent, sentOffset, sentCount, sentType.committed());
        }
        s.received.varying(
            received,
            receivedOffset,
            receivedCounts,
            receivedDisplacements,
            receivedType.committed(),
            s.team().remoteSize());
        AllGather.plan(s);
      }
      case ALL_TO_ALL -> {
        s.sent.varying(
            sent,
            sentOffset,
            sentCounts,
            sentDisplacements,
            sentType.committed(),
            s.team().remoteSize());
        s.received.varying(
            received,
            receivedOffset,
            receivedCounts,
            receivedDisplacements,
            receivedType.committed(),
            s.team().remoteSize());
        AllToAll.plan(s);
      }
      case NEIGHBOR_ALL_GATHER -> {
        Topology topology = context.topology(Topology.class, "a topology");
        s.sent.one(sent, sentOffset, sentCount, sentType.committed());
        s.received.varying(
            received,
            receivedOffset,
            receivedCounts,
            receivedDisplacements,
            receivedType.committed(),
            topology.sources().length);
        Neighbors.plan(s, topology, /* personal= */ false);
      }
      case NEIGHBOR_ALL_TO_ALL -> {
        Topology topology = context.topology(Topology.class, "a topology");
        s.sent.varying(
            sent,
            sentOffset,
            sentCounts,
            sentDisplacements,
            sentType.committed(),
            topology.destinations().length);
        s.received.varying(
            received,
            receivedOffset,
            receivedCounts,
            receivedDisplacements,
            receivedType.committed(),
            topology.sources().length);
        Neighbors.plan(s, topology, /* personal= */ true);
      }
    }
  }

  private static void refuseRootsForm(@Nullable Object buffer, int root) {
    if (isInPlace(buffer)) {
      throw ErrorClass.ARG.error("only the root, rank " + root + ", may use the in-place form");
    }
  }
}
