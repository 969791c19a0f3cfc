package org.jbtl.btl.efa.internal;

import java.util.ArrayDeque;
import org.jbtl.btl.Counter;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Port;

/**
 * The operations for one peer, from when they are accepted until the provider completes them. Those
 * that cannot be posted wait here in order.
 */
final class SendQueue {
  /**
   * A stopped peer holds this many of the provider's entries at most, leaving the others theirs.
   */
  private static final int PEER_DEPTH = 64;

  /** Bounds the memory that a slow peer holds, and keeps the buffers in the processor's cache. */
  private static final int PEER_BYTES = 2 << 20;

  private static final Counter RETRIES = Counter.named("eagain_retries");

  private final EfaEndpoint endpoint;
  private final EfaModule module;
  private final Port port;
  private final long peer;
  private final long injectLimit;
  private final ArrayDeque<Slot> waiting = new ArrayDeque<>(0);
  private int inFlight;
  private long heldBytes;
  private boolean refused;
  private boolean scheduled;
  private long posted;

  SendQueue(EfaEndpoint endpoint, EfaModule module, long peer) {
    this.endpoint = endpoint;
    this.module = module;
    this.port = module.hardware.port;
    this.peer = peer;
    this.injectLimit = port.limits().injectMessage();
  }

  /** Returns the peer's number in the address vector. */
  long peer() {
    return peer;
  }

  boolean hasRoom() {
    return waiting.size() < PEER_DEPTH && heldBytes < PEER_BYTES;
  }

  boolean isIdle() {
    return inFlight == 0 && waiting.isEmpty();
  }

  /** Returns whether the provider answered the oldest waiting operation with FI_EAGAIN. */
  boolean isRefused() {
    return refused;
  }

  /** Returns a number that changes whenever the provider takes an operation that waited. */
  long posted() {
    return posted;
  }

  /** Sends the frame in the slot that its pool would give next, taking the slot only if need be. */
  void sendFrame(Slot slot, long length) {
    if (length <= injectLimit && waiting.isEmpty() && port.inject(slot.buffer, length, peer) == 0) {
      return;
    }
    // Whatever was wrong with an inject, a send reports it, and with a context that names the peer.
    submitFrame(slot, length);
  }

  /** As {@link #sendFrame}, always with a completion. */
  void submitFrame(Slot slot, long length) {
    slot.pool.take();
    slot.use = Slot.Use.SEND;
    slot.length = length;
    submit(slot);
  }

  /** Posts an operation, or queues it. It ends in {@link EfaEndpoint#onCompleted} either way. */
  void submit(Slot slot) {
    slot.endpoint = endpoint;
    heldBytes += slot.pool.capacity;
    if (waiting.isEmpty() && post(slot)) {
      return;
    }
    waiting.addLast(slot);
    if (!scheduled) {
      scheduled = true;
      module.scheduleRetry(this);
    }
  }

  /** Posts what it can and returns how much that was; it schedules itself again for the rest. */
  int retry() {
    int count = 0;
    for (;
        !waiting.isEmpty() && (waiting.getFirst().declined || post(waiting.getFirst()));
        count++) {
      Slot slot = waiting.removeFirst();
      if (slot.declined) {
        endpoint.retire(slot, null);
      }
    }
    posted += count;
    scheduled = !waiting.isEmpty();
    if (scheduled) {
      module.scheduleRetry(this);
    }
    return count;
  }

  /** Lets go of a slot that was submitted. */
  void release(Slot slot) {
    slot.endpoint = null;
    heldBytes -= slot.pool.capacity;
  }

  void countCompletion() {
    inFlight--;
    module.inFlight--;
  }

  /** Gives up the operations that the provider never had. */
  void discard() {
    while (!waiting.isEmpty()) {
      endpoint.retire(waiting.removeFirst(), null);
    }
    refused = false;
  }

  private boolean post(Slot slot) {
    refused = false;
    if (inFlight == PEER_DEPTH || module.inFlight >= port.sendDepth() || endpoint.isLost()) {
      return false;
    }
    long status =
        switch (slot.use) {
          case SEND -> port.send(slot.buffer, slot.length, slot.descriptor, peer, slot.context);
          case GATHER -> port.send(slot.request);
          case READ -> port.read(slot.request);
          case WRITE -> port.write(slot.request, slot.flags);
          case ATOMIC -> port.atomic(slot.request);
          case FREE, RECEIVE -> throw new AssertionError(slot.use);
        };
    if (status == 0) {
      inFlight++;
      module.inFlight++;
    } else if (status == -Fi.EAGAIN) {
      refused = true;
      endpoint.counters().increment(RETRIES);
    } else if (status == -Fi.EINVAL && slot.operation != null) {
      slot.declined = true;
    } else {
      endpoint.onFault(slot, (int) -status, module.hardware.domain.library().describe(status));
    }
    return status == 0;
  }
}
