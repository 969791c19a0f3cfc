package org.jbtl.engine;

import static org.jbtl.engine.Collectives.describeOperand;
import static org.jbtl.engine.Collectives.hasShare;
import static org.jbtl.engine.Collectives.isInPlace;

import org.jbtl.engine.internal.coll.AllGather;
import org.jbtl.engine.internal.coll.AllReduce;
import org.jbtl.engine.internal.coll.AllToAll;
import org.jbtl.engine.internal.coll.Barrier;
import org.jbtl.engine.internal.coll.Broadcast;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.Gather;
import org.jbtl.engine.internal.coll.Neighbors;
import org.jbtl.engine.internal.coll.Reduce;
import org.jbtl.engine.internal.coll.ReduceScatter;
import org.jbtl.engine.internal.coll.Scan;
import org.jbtl.engine.internal.coll.Scatter;
import org.jbtl.engine.internal.coll.Schedule;
import org.jbtl.engine.internal.coll.Team;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/** The collectives whose blocks are equally long: what each makes of its arguments. */
enum EvenCall {
  BARRIER(CollectiveKind.BARRIER),
  BROADCAST(CollectiveKind.BCAST),
  GATHER(CollectiveKind.GATHER),
  SCATTER(CollectiveKind.SCATTER),
  ALL_GATHER(CollectiveKind.ALL_GATHER),
  ALL_TO_ALL(CollectiveKind.ALL_TO_ALL),
  NEIGHBOR_ALL_GATHER(CollectiveKind.NEIGHBOR),
  NEIGHBOR_ALL_TO_ALL(CollectiveKind.NEIGHBOR),
  REDUCE(CollectiveKind.REDUCE),
  ALL_REDUCE(CollectiveKind.ALL_REDUCE),
  REDUCE_SCATTER(CollectiveKind.REDUCE_SCATTER),
  SCAN(CollectiveKind.SCAN),
  EXCLUSIVE_SCAN(CollectiveKind.SCAN);

  final CollectiveKind kind;

  EvenCall(CollectiveKind kind) {
    this.kind = kind;
  }

  @SuppressWarnings("EnumOrdinal") // it never leaves the process
  int form() {
    return ordinal();
  }

  /** Checks the arguments of a call that only moves data, and plans it. */
  void planMovement(
      Schedule s,
      Context context,
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int root) {
    Team team = s.team();
    int peers = team.remoteSize();
    switch (this) {
      case BROADCAST -> {
        if (team.isRoot(root)) {
          s.sent.one(sent, sentOffset, sentCount, sentType.committed());
        } else if (root >= 0) {
          s.received.one(received, receivedOffset, receivedCount, receivedType.committed());
        }
        Broadcast.plan(s, root);
      }
      case GATHER -> {
        if (hasShare(team, root, sent)) {
          if (isInPlace(sent)) {
            s.sent.one(received, receivedOffset, receivedCount, receivedType.committed());
          } else {
            s.sent.one(sent, sentOffset, sentCount, sentType.committed());
          }
        }
        if (team.isRoot(root)) {
          s.received.even(received, receivedOffset, receivedCount, receivedType.committed(), peers);
        }
        Gather.plan(s, root, /* even= */ true);
      }
      case SCATTER -> {
        if (team.isRoot(root)) {
          s.sent.even(sent, sentOffset, sentCount, sentType.committed(), peers);
        }
        if (hasShare(team, root, received)) {
          if (isInPlace(received)) {
            s.received.one(sent, sentOffset, sentCount, sentType.committed());
          } else {
            s.received.one(received, receivedOffset, receivedCount, receivedType.committed());
          }
        }
        Scatter.plan(s, root, /* even= */ true);
      }
      case ALL_GATHER -> {
        if (isInPlace(sent)) {
          team.checkInPlace();
        } else {
          s.sent.one(sent, sentOffset, sentCount, sentType.committed());
        }
        s.received.even(received, receivedOffset, receivedCount, receivedType.committed(), peers);
        AllGather.plan(s);
      }
      case ALL_TO_ALL -> {
        s.sent.even(sent, sentOffset, sentCount, sentType.committed(), peers);
        s.received.even(received, receivedOffset, receivedCount, receivedType.committed(), peers);
        AllToAll.plan(s);
      }
      case NEIGHBOR_ALL_GATHER, NEIGHBOR_ALL_TO_ALL -> {
        Topology topology = context.topology(Topology.class, "a topology");
        boolean personal = this == NEIGHBOR_ALL_TO_ALL;
        int blocks = personal ? topology.destinations().length : 1;
        int sources = topology.sources().length;
        s.sent.even(sent, sentOffset, sentCount, sentType.committed(), blocks);
        s.received.even(received, receivedOffset, receivedCount, receivedType.committed(), sources);
        Neighbors.plan(s, topology, personal);
      }
      case BARRIER -> Barrier.plan(s);
      default -> throw new IllegalStateException(this + " is a reduction");
    }
  }

  /** Checks the arguments of a reduction, and plans it. */
  void planReduction(
      Schedule s,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      int root) {
    Team team = s.team();
    boolean isRoot = this == REDUCE && team.isRoot(root);
    if (root == Team.PROC_NULL) {
      return;
    }
    Reduction reduction = op.forCollective(type);
    TypeMap map = type.committed();
    switch (this) {
      case REDUCE -> {
        if (hasShare(team, root, sent)) {
          describeOperand(s, sent, sentOffset, received, receivedOffset, count, map);
        }
        if (isRoot) {
          s.received.one(received, receivedOffset, count, map);
        }
        Reduce.plan(s, reduction, root);
      }
      case ALL_REDUCE -> {
        if (isInPlace(sent)) {
          team.checkInPlace();
        } else {
          s.sent.one(sent, sentOffset, count, map);
        }
        s.received.one(received, receivedOffset, count, map);
        AllReduce.plan(s, reduction);
      }
      case REDUCE_SCATTER -> {
        if (isInPlace(sent)) {
          team.checkInPlace();
        }
        s.received.one(received, receivedOffset, count, map);
        describeOperand(s, sent, sentOffset, received, receivedOffset, count * team.size(), map);
        ReduceScatter.plan(s, reduction, null, count, map.size());
      }
      case SCAN -> {
        if (!isInPlace(sent)) {
          s.sent.one(sent, sentOffset, count, map);
        }
        s.received.one(received, receivedOffset, count, map);
        Scan.inclusive(s, reduction);
      }
      case EXCLUSIVE_SCAN -> {
        boolean first = team.rank() == 0;
        if (first || !isInPlace(sent)) {
          describeOperand(s, sent, sentOffset, received, receivedOffset, count, map);
        }
        if (!first) {
          s.received.one(received, receivedOffset, count, map);
        }
        Scan.exclusive(s, reduction);
      }
      default -> throw new IllegalStateException(this + " is no reduction");
    }
  }
}
