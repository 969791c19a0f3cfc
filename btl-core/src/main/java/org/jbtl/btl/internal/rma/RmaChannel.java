package org.jbtl.btl.internal.rma;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.rma.RmaExchange.Step;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Everything that RMA over messages has under way with one peer, in both directions.
 *
 * <p>A message is always consumed as it arrives, and what must be sent in return waits in its own
 * entry, not in a shared pool. That bounds the memory, and two peers that flood each other cannot
 * deadlock.
 */
public final class RmaChannel {
  final RmaProtocols protocols;
  final Endpoint endpoint;
  final RmaHost host;
  private final List<RmaRequest> requests = new ArrayList<>();
  private final List<RmaService> services = new ArrayList<>();
  private final ArrayDeque<RmaRequest> idle = new ArrayDeque<>();
  private final ArrayDeque<RmaExchange> ready = new ArrayDeque<>();
  private final ArrayDeque<Transfer> unadmitted = new ArrayDeque<>();
  private final ArrayDeque<Transfer> unannounced = new ArrayDeque<>();
  private final RmaService injects;
  private int waitingFlushes;
  private boolean injectedSinceFlush;
  private boolean scheduled;
  private @Nullable RmaExchange placing;
  private @Nullable Registration placingInto;
  private int placingLength;
  boolean injectRefused;

  RmaChannel(RmaProtocols protocols, Endpoint endpoint) {
    this.protocols = protocols;
    this.endpoint = endpoint;
    this.host = protocols.host;
    this.injects = new RmaService(this, 0);
  }

  /** Starts a transfer, sending at once unless the caller is a transport that may be mid-send. */
  public void start(Transfer transfer, boolean maySend) {
    if (host.completionOf(transfer) instanceof RmaService.Fetch fetch) {
      fetch.decline(transfer);
      return;
    }
    RmaRequest request = maySend && unadmitted.isEmpty() ? takeRequest() : null;
    if (request == null) {
      unadmitted.addLast(transfer);
      schedule();
    } else {
      request.begin(transfer);
      wake(request);
    }
  }

  /** Sends the completion data of a put that has landed natively, and then completes it. */
  public void announce(Transfer put) {
    unannounced.addLast(put);
    schedule();
  }

  public boolean inject(Span source, RemoteKey key, long offset, boolean hasData, long data) {
    int limit = endpoint.module().injectLimit();
    if (source.size() > limit) {
      throw new IllegalArgumentException(
          "an inject of " + source.size() + " bytes exceeds the limit of " + limit);
    }
    int dataAt = RmaWire.range(1);
    Span room = host.claim(endpoint, RmaWire.INJECT, dataAt + (int) source.size());
    if (room == null) {
      return false;
    }
    try {
      RmaWire.putHeader(room, 0, hasData ? 1 | RmaWire.HAS_DATA : 1, data);
      RmaWire.putRange(room.putLong(RmaWire.ARGUMENT, 0), 0, key, offset, source.size());
      Span.copy(source, 0, room, dataAt, source.size());
      endpoint.commit();
    } finally {
      endpoint.abandon();
    }
    endpoint.counters().increment(RmaCounters.INJECT);
    injectedSinceFlush = true;
    return true;
  }

  /** Asks the peer only about injects: everything else has a completion that says enough. */
  public boolean flush(Completion done) {
    Transfer flush = endpoint.newTransfer();
    if (flush == null) {
      return false;
    }
    if (!injectedSinceFlush || endpoint.failure() != null) {
      if (host.accept(flush, done)) {
        awaitOlder(flush, null);
      }
      return true;
    }
    // It goes now or not at all, so that it answers for no later inject.
    RmaRequest request = takeRequest();
    if (request == null || !sendHeader(RmaWire.FLUSH, request.entry, 0, 0)) {
      if (request != null) {
        idle.push(request);
      }
      flush.free();
      return false;
    }
    injectedSinceFlush = false;
    if (host.accept(flush, done)) {
      request.beginFlush(flush);
    }
    return true;
  }

  /** Completes a flush with {@code outcome} once everything that was accepted before it has. */
  void awaitOlder(Transfer flush, @Nullable BtlException outcome) {
    host.holdFlush(flush, outcome);
    waitingFlushes++;
    schedule();
  }

  void onMessage(int tag, Span message) {
    RmaWire.expect(message.size() >= RmaWire.HEADER, "a truncated RMA message");
    int entry = message.getInt(RmaWire.ENTRY);
    long value = message.getLong(RmaWire.VALUE);
    switch (tag) {
      case RmaWire.EAGER_WRITE -> service(entry).onEagerWrite(message);
      case RmaWire.LONG_WRITE -> service(entry).onLongWrite(message);
      case RmaWire.WRITE_BY_READ -> service(entry).onWriteByRead(message);
      case RmaWire.READ -> service(entry).onRead(message);
      case RmaWire.ATOMIC -> service(entry).onAtomic(message);
      case RmaWire.INJECT -> injects.onInject(message);
      case RmaWire.WRITE_DATA -> service(entry).onData(message);
      case RmaWire.READ_CREDIT -> service(entry).onCredit(value);
      case RmaWire.CANCEL -> service(entry).onCancel();
      case RmaWire.FLUSH -> service(entry).onFlush();
      case RmaWire.REMOTE_DATA -> host.deliverData(endpoint, value);
      case RmaWire.READ_DATA -> request(entry).onData(message);
      case RmaWire.WRITE_CREDIT -> request(entry).onCredit(value);
      case RmaWire.DONE -> request(entry).onDone(message.getInt(RmaWire.DETAIL), value);
      default -> throw new IllegalArgumentException("tag " + tag + " is not one of RMA's");
    }
  }

  /** Declines whatever is amiss, which {@link #onMessage} then reports. */
  @Nullable Span place(int tag, Span header, int bodyLength) {
    List<? extends RmaExchange> exchanges = tag == RmaWire.WRITE_DATA ? services : requests;
    int entry = header.getInt(RmaWire.ENTRY);
    return entry >= 0 && entry < exchanges.size() && endpoint.failure() == null
        ? exchanges.get(entry).place(header, bodyLength)
        : null;
  }

  void beginPlacing(RmaExchange exchange, @Nullable Registration into, int length) {
    placing = exchange;
    placingInto = into;
    placingLength = length;
  }

  void onPlaced() {
    RmaExchange exchange = placing;
    placing = null;
    placingInto = null;
    if (exchange != null && endpoint.failure() == null) {
      exchange.onPlaced(placingLength);
    }
  }

  /** Takes the transport off the memory of a registration that is being closed. */
  @SuppressWarnings("ReferenceEquality")
  void recall(Registration revoked) {
    if (placingInto == revoked) {
      placingInto = null;
      host.divertPlacement(endpoint, Span.of(Arena.ofAuto().allocate(placingLength)));
    }
    host.copyBodies(endpoint, revoked);
  }

  /** Lets an exchange send what is due: now, if nothing is ahead of it, or else in its turn. */
  void wake(RmaExchange exchange) {
    if (exchange.queued || endpoint.failure() != null) {
      return;
    }
    if (!ready.isEmpty() || exchange.step() != Step.RESTING) {
      enqueue(exchange);
      schedule();
    }
  }

  /** Sends a bounded amount of what waits; returns whether to be called again. */
  boolean pump() {
    while (!unannounced.isEmpty()
        && sendHeader(RmaWire.REMOTE_DATA, 0, 0, unannounced.getFirst().data())) {
      host.finish(unannounced.removeFirst(), null);
    }
    while (endpoint.failure() == null && canAdmit()) {
      RmaRequest request = Objects.requireNonNull(takeRequest());
      request.begin(unadmitted.removeFirst());
      enqueue(request);
    }
    for (int i = ready.size(); i > 0 && endpoint.failure() == null; i--) {
      Step step = ready.getFirst().step();
      if (step == Step.BLOCKED) {
        break;
      }
      RmaExchange exchange = ready.removeFirst();
      exchange.queued = false;
      if (step == Step.MORE) {
        enqueue(exchange);
      }
    }
    while (waitingFlushes > 0 && endpoint.failure() == null && host.finishOldestFlush(endpoint)) {
      waitingFlushes--;
    }
    scheduled = endpoint.failure() == null && (hasUnsent() || waitingFlushes > 0);
    return scheduled;
  }

  /** Returns whether something waits only for room in the transport. */
  public boolean hasUnsent() {
    return !ready.isEmpty() || !unannounced.isEmpty() || canAdmit();
  }

  void recycle(RmaRequest request) {
    idle.push(request);
    if (!unadmitted.isEmpty()) {
      schedule();
    }
  }

  /** Lets go of a failed endpoint's memory; the endpoint itself completes the transfers. */
  void close() {
    for (RmaRequest request : requests) {
      request.closeSources();
    }
    requests.clear();
    services.clear();
    idle.clear();
    ready.clear();
    unadmitted.clear();
    unannounced.clear();
    placing = null;
  }

  /** Returns null under back-pressure, and for a failed endpoint. */
  @Nullable Span claim(int tag, int length) {
    return endpoint.failure() == null ? host.claim(endpoint, tag, length) : null;
  }

  boolean sendHeader(int tag, int entry, int detail, long value) {
    Span room = claim(tag, RmaWire.HEADER);
    if (room != null) {
      RmaWire.putHeader(room, entry, detail, value);
      endpoint.commit();
    }
    return room != null;
  }

  private boolean canAdmit() {
    return !unadmitted.isEmpty() && (!idle.isEmpty() || requests.size() < protocols.maxPending);
  }

  private @Nullable RmaRequest takeRequest() {
    if (!idle.isEmpty() || requests.size() == protocols.maxPending) {
      return idle.poll();
    }
    requests.add(new RmaRequest(this, requests.size()));
    return requests.getLast();
  }

  private RmaRequest request(int entry) {
    RmaWire.expect(entry >= 0 && entry < requests.size(), "an answer under an unknown entry");
    return requests.get(entry);
  }

  private RmaService service(int entry) {
    RmaWire.expect(entry >= 0 && entry < RmaWire.MAX_ENTRIES, "an entry beyond the limit");
    while (services.size() <= entry) {
      services.add(new RmaService(this, services.size()));
    }
    return services.get(entry);
  }

  private void enqueue(RmaExchange exchange) {
    if (!exchange.queued) {
      exchange.queued = true;
      ready.addLast(exchange);
    }
  }

  private void schedule() {
    if (!scheduled) {
      scheduled = true;
      protocols.schedule(this);
    }
  }
}
