package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameters;

/** All of a rank's TCP connections, whichever interfaces they use. */
final class TcpModule extends BtlModule {
  private static final Counter CALLERS_DROPPED = Counter.named("callers_dropped");

  final Windows windows = new Windows();
  final int cacheSize;
  final long copyLimit;
  final Poller poller;
  final Steward steward;
  private final Card card;
  private final ArrayDeque<TcpEndpoint> unflushed = new ArrayDeque<>();

  /** The endpoints about which the steward has something to say. */
  private final Queue<TcpEndpoint> news = new ConcurrentLinkedQueue<>();

  private long callersDropped;

  TcpModule(Job job, Listeners listeners) throws IOException {
    super(
        job,
        TcpParameters.COMMON,
        TcpParameters.COMMON.limits(job.parameters()),
        Set.of(Capability.SEND_IN_PLACE));
    Parameters values = job.parameters();
    cacheSize = values.get(TcpParameters.ENDPOINT_CACHE).intValue();
    copyLimit = values.get(TcpParameters.COPY_LIMIT);
    card = Card.ofThisProcess(listeners.routes());
    poller = new Poller(values.get(TcpParameters.DIRECT_POLL_LIMIT));
    try {
      steward = new Steward(job, listeners);
    } catch (IOException | RuntimeException e) {
      poller.close();
      throw e;
    }
  }

  @Override
  public byte[] address() {
    return card.encode();
  }

  @Override
  public String toString() {
    return super.toString() + ", listening on " + card.routes();
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() == job().self().rank()) {
      throw new UnavailableException("it does not connect a rank to itself");
    }
    List<Route> routes = card.routesTo(peer, Card.decode(address));
    TcpEndpoint endpoint = new TcpEndpoint(this, peer);
    if (!steward.add(peer.rank(), routes, endpoint)) {
      throw new UnavailableException(peer + " has been added already");
    }
    return endpoint;
  }

  @Override
  protected int poll() {
    int work = unflushed.isEmpty() ? 0 : flush();
    if (!news.isEmpty()) {
      work += takeNews();
    }
    return work + poller.poll();
  }

  @Override
  protected void tick(long nanoTime) {
    long dropped = steward.turnedAway();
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
    steward.close();
    poller.close();
  }

  void flushSoon(TcpEndpoint endpoint) {
    unflushed.addLast(endpoint);
  }

  /** Has the driving thread look at an endpoint. Any thread may call it. */
  void announce(TcpEndpoint endpoint) {
    news.add(endpoint);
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

  private int takeNews() {
    int count = news.size();
    for (int i = 0; i < count; i++) {
      // It is removed last, so that a handler that throws does not lose it.
      if (news.element().takeNews()) {
        news.add(news.element());
      }
      news.remove();
    }
    return count;
  }
}
