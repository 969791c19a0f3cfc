package org.jbtl.btl.tcp.internal;

import static org.jbtl.btl.Capability.LATE_PEERS;
import static org.jbtl.btl.Capability.RAIL;
import static org.jbtl.btl.Capability.RECEIVE_IN_PLACE;
import static org.jbtl.btl.Capability.SEND_IN_PLACE;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.WakeUp;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/**
 * A rank's TCP connections, whichever interfaces they use; or those of a further rail, which keep
 * to one.
 */
final class TcpModule extends BtlModule {
  private static final Counter CALLERS_DROPPED = Counter.named("callers_dropped");

  final BufferViewCache views = new BufferViewCache();
  final int cacheSize;
  final long copyLimit;
  final Poller poller;
  final ConnectionManager manager;
  private final TcpAddress own;
  private final ArrayDeque<TcpEndpoint> unflushed = new ArrayDeque<>();

  /** The endpoints about which the connection manager has something to say. */
  private final Queue<TcpEndpoint> events = new ConcurrentLinkedQueue<>();

  /** The ranks that have called before they were added. */
  private final Queue<Integer> strangers = new ConcurrentLinkedQueue<>();

  private long callersDropped;

  private volatile @Nullable WakeUp armed;

  TcpModule(Job job, Listeners listeners, boolean rail) throws IOException {
    super(
        job,
        TcpParameters.COMMON,
        TcpParameters.COMMON.limits(job.parameters()),
        rail
            ? Set.of(SEND_IN_PLACE, RECEIVE_IN_PLACE, LATE_PEERS, RAIL)
            : Set.of(SEND_IN_PLACE, RECEIVE_IN_PLACE, LATE_PEERS));
    Parameters values = job.parameters();
    cacheSize = values.get(TcpParameters.ENDPOINT_CACHE).intValue();
    copyLimit = values.get(TcpParameters.COPY_LIMIT);
    own = TcpAddress.ofThisProcess(listeners.routes());
    poller = new Poller(values.get(TcpParameters.DIRECT_POLL_LIMIT));
    try {
      manager = new ConnectionManager(job, listeners, this);
    } catch (IOException | RuntimeException e) {
      poller.close();
      throw e;
    }
  }

  @Override
  public byte[] address() {
    return own.encode();
  }

  @Override
  public String toString() {
    return super.toString() + ", listening on " + own.routes();
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() == job().self().rank()) {
      throw new UnavailableException("it does not connect a rank to itself");
    }
    List<Route> routes = own.routesTo(peer, TcpAddress.decode(address));
    TcpEndpoint endpoint = new TcpEndpoint(this, peer, routes);
    if (!manager.add(peer.rank(), routes, endpoint)) {
      throw new UnavailableException(peer + " has been added already");
    }
    return endpoint;
  }

  @Override
  protected int poll() {
    int work = unflushed.isEmpty() ? 0 : flush();
    if (!events.isEmpty()) {
      work += takeEvents();
    }
    for (; !strangers.isEmpty(); work++) {
      admit(strangers.remove());
    }
    return work + poller.poll();
  }

  @Override
  protected boolean watch(WakeUp wakeUp) {
    armed = wakeUp;
    return events.isEmpty() && strangers.isEmpty() && unflushed.isEmpty() && poller.watch(wakeUp);
  }

  @Override
  protected void tick(long nanoTime) {
    long dropped = manager.rejected();
    if (dropped != callersDropped) {
      counters().add(CALLERS_DROPPED, dropped - callersDropped);
      callersDropped = dropped;
    }
  }

  @Override
  protected boolean hasUnsentData() {
    return !unflushed.isEmpty();
  }

  @Override
  protected void release() {
    manager.close();
    poller.close();
  }

  void flushSoon(TcpEndpoint endpoint) {
    unflushed.addLast(endpoint);
  }

  /** Has the driving thread look at an endpoint. Any thread may call it. */
  void announce(TcpEndpoint endpoint) {
    events.add(endpoint);
    wake();
  }

  /** Has the driving thread add a rank. Any thread may call it. */
  void announceStranger(int rank) {
    strangers.add(rank);
    wake();
  }

  private void wake() {
    WakeUp waiting = armed;
    if (waiting != null) {
      waiting.signal();
    }
  }

  private int flush() {
    int work = 0;
    for (int i = unflushed.size(); i > 0; i--) {
      TcpEndpoint endpoint = unflushed.removeFirst();
      work += endpoint.flush() ? 1 : 0;
      if (endpoint.staysUnflushed()) {
        unflushed.addLast(endpoint);
      }
    }
    return work;
  }

  private int takeEvents() {
    int count = events.size();
    for (int i = 0; i < count; i++) {
      // It is removed last, so that a handler that throws does not lose it.
      if (events.element().takeEvents()) {
        events.add(events.element());
      }
      events.remove();
    }
    return count;
  }
}
