package org.jbtl.btl.efa.internal;

import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Queues.Fault;
import org.jspecify.annotations.Nullable;

/**
 * Puts the provider's errors where they belong: on one transfer, on one peer, or on the module.
 *
 * <p>An error that names no peer may have lost a message. It usually comes of a peer's death, which
 * is then reported for itself. If no peer departs to explain it, every peer is given up.
 */
final class Faults {
  private static final long LOCAL_PATIENCE_NANOS = 2_000_000_000L;

  private final EfaModule module;
  private final long patienceNanos;
  private @Nullable String unexplained;
  private long unexplainedAt;
  private boolean hasDeparture;
  private long departureAt;

  /** A death on another host may take {@code watchNanos} to show. */
  Faults(EfaModule module, long watchNanos) {
    this.module = module;
    this.patienceNanos = LOCAL_PATIENCE_NANOS + watchNanos;
  }

  static boolean meansPeerLost(int code) {
    return switch (code) {
      case Fi.ECONNABORTED,
          Fi.ECONNRESET,
          Fi.ECONNREFUSED,
          Fi.ENOTCONN,
          Fi.ESHUTDOWN,
          Fi.ETIMEDOUT,
          Fi.EHOSTUNREACH,
          Fi.ECANCELED ->
          true;
      default -> false;
    };
  }

  /** Takes the error of a send, read or write that the provider had accepted. */
  void onOperation(EfaEndpoint endpoint, Slot slot, Fault fault) {
    if (slot.operation != null && meansRefusal(fault.code())) {
      endpoint.onCompleted(
          slot,
          endpoint.error(Reason.ACCESS, "the device refused the access: " + fault.text(), null));
      return;
    }
    endpoint.onFault(slot, fault.code(), fault.text());
    BtlException failure = endpoint.failure();
    endpoint.onCompleted(slot, failure != null ? failure : endpoint.deadlines.failure());
  }

  /** Takes an error that names no peer. */
  void onAnonymous(String what) {
    long now = System.nanoTime();
    if (unexplained == null && !(hasDeparture && now - departureAt < patienceNanos)) {
      unexplained = what;
      unexplainedAt = now;
    }
  }

  void onDeparture() {
    unexplained = null;
    hasDeparture = true;
    departureAt = System.nanoTime();
  }

  void tick(long now) {
    if (unexplained != null && now - unexplainedAt > patienceNanos) {
      for (Endpoint endpoint : module.endpoints()) {
        endpoint.fail(Reason.DRIVER, unexplained, null);
      }
      unexplained = null;
    }
  }

  private static boolean meansRefusal(int code) {
    return code == Fi.EACCES || code == Fi.EINVAL || code == Fi.EKEYREJECTED || code == Fi.ENOKEY;
  }
}
