package org.jbtl.engine.internal.rma;

import org.jbtl.btl.Limits;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.RunList;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.mpool.Span;

/**
 * Accesses as requests that the target applies; see {@link RmaWire}. The operand is copied as they
 * leave.
 */
final class MessagePath {
  /** Bounds what a target, or this rank's transport, may have to keep. */
  private static final long MOST_UNCONFIRMED = 4 << 20;

  private static final int COST_OF_REQUEST = 256;

  /** A multiple of every element's size. */
  private static final int GRAIN = 48;

  private final Worker worker;
  private final WindowService service;
  private final long window;
  private final RunList runs = new RunList();

  MessagePath(Worker worker, long window) {
    this.worker = worker;
    this.service = worker.windowService();
    this.window = window;
  }

  /** Returns the most data that one request to a target carries. */
  static int room(Target target) {
    Limits limits = target.endpoint.module().limits();
    return Math.min(limits.maxSend(), limits.pipelineFragment()) - RmaWire.REQUEST_BYTES;
  }

  /** Sends an access. Its operand is {@code origin}, unless the operation has none. */
  void send(RmaAccess access, int operation, boolean fetches) {
    Target target = access.target();
    access.beginPart();
    MpiError failure = null;
    try {
      for (long position = 0; position < access.bytes; ) {
        if (target.unconfirmed > MOST_UNCONFIRMED) {
          target.unconfirmed = 0;
          RmaAccess flush = startFlush(target);
          worker.await(flush);
          flush.release();
        }
        position += sendPiece(access, operation, fetches, position);
      }
    } catch (RuntimeException e) {
      failure = MpiError.from(e);
    }
    access.endPart(failure);
  }

  /** Returns an access that is done once the target has applied all earlier requests. */
  RmaAccess startFlush(Target target) {
    RmaAccess flush = service.newAccess().locate(target, target.memory, 0, TypeMap.BYTES, 0);
    flush.beginPart();
    MpiError failure = null;
    try {
      var _ = sendPiece(flush, RmaWire.GET, true, 0);
    } catch (RuntimeException e) {
      failure = MpiError.from(e);
    }
    flush.endPart(failure);
    return flush;
  }

  private long sendPiece(RmaAccess access, int operation, boolean fetches, long position) {
    Target target = access.target();
    Predefined reduction = Reduction.withCode(operation);
    int copies = reduction.isNoOp() ? 0 : operation == Reduction.COMPARE_AND_SWAP ? 2 : 1;
    for (int polls = 0; ; polls++) {
      // Again after a wait, in which another thread may have used the list.
      int length = listRuns(access, position, (int) reduction.unit());
      int data = RmaWire.REQUEST_BYTES + runs.entries() * RunList.ENTRY_BYTES;
      Span room = target.endpoint.claim(RmaWire.REQUEST, data + copies * length);
      if (room == null) {
        worker.pause(polls, access);
        continue;
      }
      try {
        runs.writeTo(room, RmaWire.REQUEST_BYTES);
        access.origin.pack(room, data, (long) copies * length);
      } catch (RuntimeException e) {
        target.endpoint.abandon();
        throw e;
      }
      room.putLong(RmaWire.WINDOW, window)
          .putLong(RmaWire.ACCESS, fetches ? service.awaitReply(access) : RmaWire.NO_ACCESS)
          .putLong(RmaWire.REGION, access.region)
          .putLong(RmaWire.POSITION, position)
          .putInt(RmaWire.OPERATION, operation)
          .putInt(RmaWire.ENTRIES, runs.entries());
      if (fetches) {
        target.endpoint.commit();
      } else {
        target.endpoint.commitLater(); // nobody may count on it before a flush
      }
      target.needsFlush = !fetches;
      target.unconfirmed += length + COST_OF_REQUEST;
      return length;
    }
  }

  /** Lists the runs of as many whole elements as fit one request, and returns their bytes. */
  private int listRuns(RmaAccess access, long position, int unit) {
    int room = room(access.target());
    int length =
        (int)
            Math.min(access.bytes - position, (long) (room - RunList.ENTRY_BYTES) / GRAIN * GRAIN);
    while (true) {
      access
          .type
          .layout()
          .forEachRun(access.offset, access.type.extent(), position, length, runs.clear());
      if (length <= unit || length + runs.entries() * RunList.ENTRY_BYTES <= room) {
        return length;
      }
      int grain = length >= 2 * GRAIN ? GRAIN : unit;
      length = Math.max(unit, length / 2 / grain * grain);
    }
  }
}
