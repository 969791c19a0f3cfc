package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;

/** The orderly part of closing a module: accepted work leaves, and then a goodbye to each peer. */
final class GracefulClose {
  /** The tag of the empty message by which a peer tells a close from a crash. */
  static final int TAG = 255;

  private static final long LINGER_NANOS = 2_000_000_000L;

  private GracefulClose() {}

  static void linger(BtlModule module) {
    List<Endpoint> unnotified = new ArrayList<>();
    for (Endpoint endpoint : module.endpoints()) {
      endpoint.abandon();
      // Greeting strangers would connect every pair of ranks just to part them.
      if (endpoint.hasTalked() || endpoint.isBusy()) {
        unnotified.add(endpoint);
      }
    }
    Idler idler = new Idler(true);
    long deadline = System.nanoTime() + LINGER_NANOS;
    while (true) {
      for (int i = unnotified.size() - 1; i >= 0; i--) {
        if (sendClose(unnotified.get(i))) {
          unnotified.remove(i);
        }
      }
      if ((unnotified.isEmpty() && !module.hasUnsentData()) || System.nanoTime() - deadline > 0) {
        return;
      }
      idler.idle(module.progress());
    }
  }

  private static boolean sendClose(Endpoint endpoint) {
    if (endpoint.failure() != null) {
      return true;
    }
    if (endpoint.isBusy() || endpoint.claimAnyTag(TAG, 0) == null) {
      return false;
    }
    endpoint.commit();
    return true;
  }
}
