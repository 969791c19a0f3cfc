package org.jbtl.engine.internal.rma;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.MessageHandler;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.Staging;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.RunList;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Applies peers' requests to this rank's windows. One that meets the accumulate lock taken, or no
 * room for its reply, waits with all that follow it from the same peer.
 */
final class RequestHandler extends PolledOperation implements MessageHandler {
  private static final int LOCK_ATTEMPTS = 256;

  private final Worker worker;
  private final Map<Long, RmaWindow> windows = new HashMap<>();
  private final Map<Endpoint, ArrayDeque<Span>> deferred = new HashMap<>();
  private final RunList runs = new RunList();
  private final Staging values = new Staging();
  private @Nullable RmaWindow latest;

  RequestHandler(Worker worker) {
    this.worker = worker;
  }

  void add(RmaWindow window) {
    windows.put(window.id(), window);
  }

  void remove(RmaWindow window) {
    windows.remove(window.id());
    latest = null;
  }

  @Override
  public void onMessage(Endpoint from, Span message) {
    if ((deferred.isEmpty() || !deferred.containsKey(from)) && tryApply(from, message)) {
      return;
    }
    Span copy = Span.of(new byte[(int) message.size()]);
    Span.copy(message, 0, copy, 0, copy.size());
    deferred.computeIfAbsent(from, _ -> new ArrayDeque<>()).addLast(copy);
    restart();
    worker.track(this);
  }

  @Override
  public String describe() {
    return "the lock or the room that peers' one-sided accesses need";
  }

  @Override
  protected void advance() {
    deferred.entrySet().removeIf(waiting -> drain(waiting.getKey(), waiting.getValue()));
    if (deferred.isEmpty()) {
      finish();
    }
  }

  private boolean drain(Endpoint from, ArrayDeque<Span> requests) {
    try {
      while (!requests.isEmpty() && tryApply(from, requests.getFirst())) {
        requests.removeFirst();
      }
    } catch (BtlException e) {
      from.fail(e.reason(), "a one-sided request could not be served", e);
    }
    return requests.isEmpty() || from.failure() != null;
  }

  private boolean tryApply(Endpoint from, Span request) {
    RmaWire.expect(request.size() >= RmaWire.REQUEST_BYTES, "a short request");
    int entries = request.getInt(RmaWire.ENTRIES);
    int operation = request.getInt(RmaWire.OPERATION);
    long operandAt = RmaWire.REQUEST_BYTES + (long) entries * RunList.ENTRY_BYTES;
    RmaWire.expect(
        entries >= 0
            && operandAt <= request.size()
            && operation >= 0
            && operation <= Reduction.COMPARE_AND_SWAP,
        "a malformed request");
    RmaWindow window = windowOf(request.getLong(RmaWire.WINDOW));
    Span memory =
        window == null || entries == 0 ? null : window.memoryAt(request.getLong(RmaWire.REGION));
    long bytes =
        memory == null
            ? -1
            : runs.readFrom(request, RmaWire.REQUEST_BYTES, entries, 0, memory.size());
    if (window == null || memory == null || bytes < 0) {
      // Peers can outlast a window only if its free failed for a lost rank.
      return answer(
          from,
          request,
          window,
          window == null ? ErrorClass.PROC_ABORTED : entries == 0 ? null : ErrorClass.RMA_RANGE);
    }
    RmaWire.expect(
        bytes <= from.module().limits().maxSend() - RmaWire.REQUEST_BYTES,
        "a request for too much");
    long lock = window.ownAccumulateLock();
    for (int attempts = 0; !WindowLocks.tryLockAccumulate(lock); attempts++) {
      if (attempts == LOCK_ATTEMPTS) {
        return window.hasLostRank() && answer(from, request, window, ErrorClass.PROC_ABORTED);
      }
      Thread.onSpinWait();
    }
    try {
      return apply(from, request, window, memory, operandAt, bytes);
    } finally {
      WindowLocks.unlockAccumulate(lock);
    }
  }

  private boolean apply(
      Endpoint from, Span request, RmaWindow window, Span memory, long operandAt, long bytes) {
    boolean fetches =
        request.getLong(RmaWire.ACCESS) != RmaWire.NO_ACCESS && from.failure() == null;
    Span reply = fetches ? from.claim(RmaWire.REPLY, RmaWire.REPLY_BYTES + (int) bytes) : null;
    if (fetches && reply == null) {
      return false;
    }
    try {
      int operation = request.getInt(RmaWire.OPERATION);
      if (reply != null) {
        runs.copy(true, memory, 0, reply, RmaWire.REPLY_BYTES);
      }
      if (operation != RmaWire.GET) {
        combine(Reduction.withCode(operation), request, operandAt, memory, bytes);
      }
    } catch (RuntimeException e) {
      window.noteFailure(from, MpiError.from(e).errorClass());
    }
    if (reply != null) {
      sendReply(from, reply, request, window.takeFailure(from));
    }
    return true;
  }

  private void combine(
      Predefined reduction, Span request, long operandAt, Span memory, long bytes) {
    if (reduction.isNoOp()) {
      return;
    }
    if (runs.isOneRun()) {
      reduction.apply(
          request, operandAt, memory, runs.firstOffset(), memory, runs.firstOffset(), bytes);
      return;
    }
    Span packed = values.take(bytes);
    runs.copy(true, memory, 0, packed, 0);
    reduction.apply(request, operandAt, packed, 0, packed, 0, bytes);
    runs.copy(false, memory, 0, packed, 0);
  }

  /** Ends a request that touches no memory: a flush, or one that has failed. */
  private static boolean answer(
      Endpoint from, Span request, @Nullable RmaWindow window, @Nullable ErrorClass failure) {
    if (window != null && failure != null) {
      window.noteFailure(from, failure);
    }
    if (request.getLong(RmaWire.ACCESS) == RmaWire.NO_ACCESS || from.failure() != null) {
      return true;
    }
    Span reply = from.claim(RmaWire.REPLY, RmaWire.REPLY_BYTES);
    if (reply != null) {
      sendReply(from, reply, request, window == null ? failure : window.takeFailure(from));
    }
    return reply != null;
  }

  private static void sendReply(
      Endpoint to, Span reply, Span request, @Nullable ErrorClass failure) {
    reply
        .putLong(RmaWire.REPLY_ACCESS, request.getLong(RmaWire.ACCESS))
        .putLong(RmaWire.REPLY_POSITION, request.getLong(RmaWire.POSITION))
        .putInt(RmaWire.REPLY_ERROR, failure == null ? 0 : failure.code());
    to.commit();
  }

  @Nullable RmaWindow windowOf(long id) {
    if (latest == null || latest.id() != id) {
      latest = windows.get(id);
    }
    return latest;
  }
}
