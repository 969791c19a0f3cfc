package org.jbtl.btl.efa.internal;

import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Job;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** The deadlines of one peer, kept off the data path: it looks at counts a few times a second. */
final class PeerDeadlines {
  /** How long a lost peer must be quiet before it fails; its goodbye may be on the way. */
  private static final long GRACE_NANOS = 200_000_000;

  /** Time beyond this between two ticks was spent outside progress, where nothing is retried. */
  private static final long LONGEST_TICK_NANOS = 1_000_000_000;

  private static final int PINGS_PER_TIMEOUT = 3;

  /**
   * In a larger job, a keep-alive connection is spent only on a peer that is talked to or waited
   * for.
   */
  private static final int MOST_RANKS_ALL_WATCHED = 64;

  private final EfaEndpoint endpoint;
  private final long retryNanos;
  private final boolean retryIsUnconditional;
  private final long pingNanos;
  private @Nullable KeepAlive keepAlive;
  private boolean wanted;
  private @Nullable Reason reason;
  private String what = "";
  private long condemnedAt;
  private long lastTick = System.nanoTime();
  private long heardAt = lastTick;
  private long pingedAt = lastTick;
  private long arrivals;
  private long posted;
  private int expected;
  private long refusedNanos;
  private long missingNanos;

  PeerDeadlines(EfaEndpoint endpoint, Job job) {
    Parameters values = job.parameters();
    this.endpoint = endpoint;
    this.wanted = job.peers().size() <= MOST_RANKS_ALL_WATCHED;
    this.retryNanos = values.get(EfaParameters.RETRY_TIMEOUT).toNanos();
    this.retryIsUnconditional = values.isSet(EfaParameters.RETRY_TIMEOUT);
    this.pingNanos = values.get(EfaParameters.PEER_TIMEOUT).toNanos() / PINGS_PER_TIMEOUT;
  }

  void watch(KeepAlive line) {
    keepAlive = line;
  }

  void expect() {
    wanted = true;
  }

  /** Records why the peer is about to fail. Only the first call counts. */
  void condemn(Reason why, String detail) {
    if (reason == null) {
      reason = why;
      what = detail;
      condemnedAt = System.nanoTime();
    }
  }

  /** Returns the failure that {@link #condemn} recorded. */
  BtlException failure() {
    return endpoint.error(reason == null ? Reason.DRIVER : reason, what, null);
  }

  void tick(long now) {
    boolean heard = arrivals != endpoint.arrivals();
    long elapsed = Math.min(now - lastTick, LONGEST_TICK_NANOS);
    arrivals = endpoint.arrivals();
    heardAt = heard ? now : heardAt;
    lastTick = now;
    if (reason != null) {
      if (!heard && now - condemnedAt > GRACE_NANOS) {
        endpoint.fail(reason, what, null);
      }
      return;
    }
    wanted |= endpoint.hasTraffic() || !endpoint.sendQueue.isIdle();
    if (keepAlive != null && wanted) {
      keepAlive.check(endpoint, now, heardAt);
      pingIfSilent(now);
    }
    endpoint.acknowledgeIfDue();
    // Providers refuse, or withhold, for as long as the peer does not poll; that alone is no fault.
    boolean alive = endpoint.peer().visible() || (keepAlive != null && keepAlive.vouches());
    checkDeadlines(retryIsUnconditional || heard || !alive ? elapsed : 0);
  }

  void close() {
    if (keepAlive != null) {
      keepAlive.close();
    }
  }

  /** A device that is cut off from the peer says so only when it has something to send. */
  private void pingIfSilent(long now) {
    if (now - heardAt > pingNanos
        && now - pingedAt > pingNanos
        && endpoint.hasTraffic()
        && endpoint.sendQueue.isIdle()) {
      pingedAt = now;
      endpoint.ping();
    }
  }

  private void checkDeadlines(long elapsed) {
    SendQueue sendQueue = endpoint.sendQueue;
    ReorderBuffer reorderBuffer = endpoint.reorderBuffer;
    refusedNanos =
        sendQueue.isRefused() && sendQueue.posted() == posted ? refusedNanos + elapsed : 0;
    missingNanos =
        reorderBuffer.isHolding() && reorderBuffer.expected() == expected
            ? missingNanos + elapsed
            : 0;
    posted = sendQueue.posted();
    expected = reorderBuffer.expected();
    if (retryNanos > 0 && Math.max(refusedNanos, missingNanos) > retryNanos) {
      endpoint.fail(
          Reason.TIMEOUT,
          (refusedNanos > retryNanos
                  ? "the provider has answered FI_EAGAIN"
                  : "a message has been missing")
              + " for "
              + retryNanos / 1e9
              + " s (btl_efa_retry_timeout)",
          null);
    }
  }
}
