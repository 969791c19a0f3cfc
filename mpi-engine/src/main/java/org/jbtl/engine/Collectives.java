package org.jbtl.engine;

import java.util.Objects;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.AllToAll;
import org.jbtl.engine.internal.coll.Blocks;
import org.jbtl.engine.internal.coll.CachedCall;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.Layout;
import org.jbtl.engine.internal.coll.Reduce;
import org.jbtl.engine.internal.coll.ReduceScatter;
import org.jbtl.engine.internal.coll.Schedule;
import org.jbtl.engine.internal.coll.ScheduleCache;
import org.jbtl.engine.internal.coll.Team;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's collective calls. Each blocks if its request is null; otherwise it starts, and
 * fills the request in. Either way it returns the request.
 *
 * <p>Displacements count extents of their type. An argument that the standard does not use on a
 * rank is not looked at there.
 */
public final class Collectives {
  /**
   * Stands for the buffer that an in-place call does without: what a scatter receives, or what any
   * other call sends. Where a call has a root and equal blocks, the other ranks may pass it too,
   * and then have their data in the other buffer.
   */
  public static final Object IN_PLACE = new InPlace();

  private static final DataType NO_TYPE = DataType.none();

  /** A class of its own, since the cache tells buffers apart by class. */
  private static final class InPlace {}

  private final Context context;
  private final Worker worker;
  private final RequestScope scope;
  private final ScheduleCache cache;

  Collectives(Context context, RequestScope scope) {
    this.context = context;
    this.worker = context.worker();
    this.scope = scope;
    this.cache = worker.schedules().cache();
  }

  public <R extends @Nullable RequestHandle> R barrier(R request) {
    return movement(EvenCall.BARRIER, null, 0, 0, NO_TYPE, null, 0, 0, NO_TYPE, 0, request);
  }

  public <R extends @Nullable RequestHandle> R broadcast(
      @Nullable Object buffer, long offset, long count, DataType type, int root, R request) {
    return movement(
        EvenCall.BROADCAST,
        buffer,
        offset,
        count,
        type,
        buffer,
        offset,
        count,
        type,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R gather(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int root,
      R request) {
    return movement(
        EvenCall.GATHER,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R gatherVarying(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      int root,
      R request) {
    return varying(
        VaryingCall.GATHER,
        sent,
        sentOffset,
        sentCount,
        null,
        null,
        sentType,
        received,
        receivedOffset,
        0,
        receivedCounts,
        receivedDisplacements,
        receivedType,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R scatter(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int root,
      R request) {
    return movement(
        EvenCall.SCATTER,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R scatterVarying(
      @Nullable Object sent,
      long sentOffset,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int root,
      R request) {
    return varying(
        VaryingCall.SCATTER,
        sent,
        sentOffset,
        0,
        sentCounts,
        sentDisplacements,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        null,
        null,
        receivedType,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R allGather(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      R request) {
    return movement(
        EvenCall.ALL_GATHER,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R allGatherVarying(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      R request) {
    return varying(
        VaryingCall.ALL_GATHER,
        sent,
        sentOffset,
        sentCount,
        null,
        null,
        sentType,
        received,
        receivedOffset,
        0,
        receivedCounts,
        receivedDisplacements,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R allToAll(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      R request) {
    return movement(
        EvenCall.ALL_TO_ALL,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R allToAllVarying(
      @Nullable Object sent,
      long sentOffset,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      R request) {
    return varying(
        VaryingCall.ALL_TO_ALL,
        sent,
        sentOffset,
        0,
        sentCounts,
        sentDisplacements,
        sentType,
        received,
        receivedOffset,
        0,
        receivedCounts,
        receivedDisplacements,
        receivedType,
        0,
        request);
  }

  /** Each block has its own type, and displacements count bytes. */
  public <R extends @Nullable RequestHandle> R allToAllMixed(
      @Nullable Object sent,
      long sentOffset,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      DataType @Nullable [] sentTypes,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType @Nullable [] receivedTypes,
      R request) {
    Schedule s = begin(CollectiveKind.ALL_TO_ALL, request);
    try {
      int peers = s.team().remoteSize();
      s.sent.mixed(sent, sentOffset, sentCounts, sentDisplacements, committed(sentTypes, peers));
      s.received.mixed(
          received,
          receivedOffset,
          receivedCounts,
          receivedDisplacements,
          committed(receivedTypes, peers));
      AllToAll.plan(s);
      return complete(s, request);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  public <R extends @Nullable RequestHandle> R neighborAllGather(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      R request) {
    return movement(
        EvenCall.NEIGHBOR_ALL_GATHER,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R neighborAllGatherVarying(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      R request) {
    return varying(
        VaryingCall.NEIGHBOR_ALL_GATHER,
        sent,
        sentOffset,
        sentCount,
        null,
        null,
        sentType,
        received,
        receivedOffset,
        0,
        receivedCounts,
        receivedDisplacements,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R neighborAllToAll(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      R request) {
    return movement(
        EvenCall.NEIGHBOR_ALL_TO_ALL,
        sent,
        sentOffset,
        sentCount,
        sentType,
        received,
        receivedOffset,
        receivedCount,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R neighborAllToAllVarying(
      @Nullable Object sent,
      long sentOffset,
      int @Nullable [] sentCounts,
      int @Nullable [] sentDisplacements,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] receivedCounts,
      int @Nullable [] receivedDisplacements,
      DataType receivedType,
      R request) {
    return varying(
        VaryingCall.NEIGHBOR_ALL_TO_ALL,
        sent,
        sentOffset,
        0,
        sentCounts,
        sentDisplacements,
        sentType,
        received,
        receivedOffset,
        0,
        receivedCounts,
        receivedDisplacements,
        receivedType,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R reduce(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      int root,
      R request) {
    return reduction(
        EvenCall.REDUCE,
        sent,
        sentOffset,
        received,
        receivedOffset,
        count,
        type,
        op,
        root,
        request);
  }

  public <R extends @Nullable RequestHandle> R allReduce(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    return reduction(
        EvenCall.ALL_REDUCE,
        sent,
        sentOffset,
        received,
        receivedOffset,
        count,
        type,
        op,
        0,
        request);
  }

  /** Gives rank i the next {@code counts[i]} items of the result. */
  public <R extends @Nullable RequestHandle> R reduceScatter(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      int @Nullable [] counts,
      DataType type,
      ReduceOp op,
      R request) {
    Schedule s = begin(CollectiveKind.REDUCE_SCATTER, request);
    try {
      Reduction reduction = op.forCollective(type);
      TypeMap map = type.committed();
      if (isInPlace(sent)) {
        s.team().checkInPlace();
      }
      describeOperand(
          s, sent, sentOffset, received, receivedOffset, Blocks.sum(counts, s.team().size()), map);
      s.received.one(
          received, receivedOffset, Objects.requireNonNull(counts)[s.team().rank()], map);
      ReduceScatter.plan(s, reduction, counts, 0, map.size());
      return complete(s, request);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  /** Gives each rank the next {@code count} items of the result. */
  public <R extends @Nullable RequestHandle> R reduceScatterBlock(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    return reduction(
        EvenCall.REDUCE_SCATTER,
        sent,
        sentOffset,
        received,
        receivedOffset,
        count,
        type,
        op,
        0,
        request);
  }

  public <R extends @Nullable RequestHandle> R scan(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    return reduction(
        EvenCall.SCAN, sent, sentOffset, received, receivedOffset, count, type, op, 0, request);
  }

  public <R extends @Nullable RequestHandle> R exclusiveScan(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    return reduction(
        EvenCall.EXCLUSIVE_SCAN,
        sent,
        sentOffset,
        received,
        receivedOffset,
        count,
        type,
        op,
        0,
        request);
  }

  /** Computes {@code received = sent op received} on this rank alone, which counts as no call. */
  public void reduceLocal(
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op) {
    worker.enter();
    Schedule s = context.team().localSchedule(CollectiveKind.REDUCE_LOCAL);
    try {
      Reduction reduction = op.forCollective(type);
      TypeMap map = type.committed();
      s.sent.one(sent, sentOffset, count, map);
      s.received.one(received, receivedOffset, count, map);
      Reduce.planLocal(s, reduction);
      s.run();
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  /**
   * Takes the lock and a schedule; the call goes on to {@link #complete} or {@link #abandon}, and
   * leaves.
   */
  private Schedule begin(CollectiveKind kind, @Nullable RequestHandle request) {
    worker.enter();
    try {
      return context.team().schedule(kind, request == null);
    } catch (RuntimeException e) {
      worker.leave();
      throw scope.policy().raise(e);
    }
  }

  /** Moves equal blocks, by a schedule that is planned unless the cache has it. */
  private <R extends @Nullable RequestHandle> R movement(
      EvenCall call,
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int root,
      R request) {
    worker.enter();
    Schedule s = null;
    try {
      CachedCall cached =
          cache.find(
              context.team(),
              call.form(),
              root,
              null,
              sent,
              sentCount,
              sentType.committedOrNull(),
              received,
              receivedCount,
              receivedType.committedOrNull());
      s =
          beginCached(
              cached, call.kind, sent, sentOffset, received, receivedOffset, request == null);
      if (s != null && s.needsPlan()) {
        call.planMovement(
            s,
            context,
            sent,
            sentOffset,
            sentCount,
            sentType,
            received,
            receivedOffset,
            receivedCount,
            receivedType,
            root);
      }
      return s == null ? request : complete(s, request);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  /** As {@link #movement}, for a reduction. */
  private <R extends @Nullable RequestHandle> R reduction(
      EvenCall call,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      DataType type,
      ReduceOp op,
      int root,
      R request) {
    worker.enter();
    Schedule s = null;
    try {
      TypeMap map = type.committedOrNull();
      // A user function may be freed between two calls.
      CachedCall cached =
          op.isPredefined()
              ? cache.find(
                  context.team(), call.form(), root, op, sent, count, map, received, count, map)
              : null;
      s =
          beginCached(
              cached, call.kind, sent, sentOffset, received, receivedOffset, request == null);
      if (s != null && s.needsPlan()) {
        call.planReduction(s, sent, sentOffset, received, receivedOffset, count, type, op, root);
      }
      return s == null ? request : complete(s, request);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  /** As {@link #movement}, where a side may have counts and displacements in place of a count. */
  private <R extends @Nullable RequestHandle> R varying(
      VaryingCall call,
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
      int root,
      R request) {
    worker.enter();
    Schedule s = null;
    try {
      CachedCall cached =
          cache.find(
              context.team(),
              call.form(),
              root,
              null,
              sent,
              sentCount + Layout.digest(sentCounts),
              sentType.committedOrNull(),
              received,
              receivedCount + Layout.digest(receivedCounts),
              receivedType.committedOrNull());
      boolean fits =
          cached != null
              && cached.admits(
                  sentOffset,
                  sentCounts,
                  sentDisplacements,
                  receivedOffset,
                  receivedCounts,
                  receivedDisplacements);
      s =
          beginCached(
              fits ? cached : null,
              call.kind,
              sent,
              sentOffset,
              received,
              receivedOffset,
              request == null);
      if (s != null && s.needsPlan()) {
        call.plan(
            s,
            context,
            sent,
            sentOffset,
            sentCount,
            sentCounts,
            sentDisplacements,
            sentType,
            received,
            receivedOffset,
            receivedCount,
            receivedCounts,
            receivedDisplacements,
            receivedType,
            root);
      }
      return s == null ? request : complete(s, request);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      worker.leave();
    }
  }

  /** Returns the call's schedule, or null if a cached one has done the whole call. */
  private @Nullable Schedule beginCached(
      @Nullable CachedCall cached,
      CollectiveKind kind,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      boolean blocking) {
    return cached == null
        ? context.team().schedule(kind, blocking)
        : cached.begin(
            kind,
            blocking,
            isInPlace(sent) ? received : sent,
            isInPlace(sent) ? receivedOffset : sentOffset,
            isInPlace(received) ? sent : received,
            isInPlace(received) ? sentOffset : receivedOffset);
  }

  private <R extends @Nullable RequestHandle> R complete(Schedule schedule, R request) {
    if (request == null) {
      schedule.run();
    } else {
      schedule.launch();
      scope.<RequestHandle>fill(request, schedule);
    }
    return request;
  }

  private RuntimeException abandon(@Nullable Schedule schedule, RuntimeException failure) {
    if (schedule != null) {
      schedule.abandon(failure);
    }
    return scope.policy().raise(failure);
  }

  @SuppressWarnings("ReferenceEquality") // a buffer's equals compares contents
  static boolean isInPlace(@Nullable Object buffer) {
    return buffer == IN_PLACE;
  }

  /** Returns whether this rank has a block of its own to give to the root, or to get from it. */
  static boolean hasShare(Team team, int root, @Nullable Object buffer) {
    return team.isRoot(root) ? !isInPlace(buffer) && !team.isInter() : root >= 0;
  }

  static void describeOperand(
      Schedule s,
      @Nullable Object sent,
      long sentOffset,
      @Nullable Object received,
      long receivedOffset,
      long count,
      TypeMap type) {
    if (isInPlace(sent)) {
      s.sent.one(received, receivedOffset, count, type);
    } else {
      s.sent.one(sent, sentOffset, count, type);
    }
  }

  private static TypeMap[] committed(DataType @Nullable [] types, int peers) {
    if (types == null || types.length < peers) {
      String found = types == null ? "is null" : "holds " + types.length;
      throw ErrorClass.ARG.error("the call needs " + peers + " datatypes, but the array " + found);
    }
    TypeMap[] maps = new TypeMap[peers];
    for (int i = 0; i < peers; i++) {
      maps[i] = types[i].committed();
    }
    return maps;
  }
}
