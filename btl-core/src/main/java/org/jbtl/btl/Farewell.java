package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;

/** The orderly part of closing a module: accepted work leaves, and then a goodbye to each peer. */
final class Farewell {
  /** The tag of the empty message by which a peer tells a close from a crash. */
  static final int TAG = 255;

  private static final long LINGER_NANOS = 2_000_000_000L;

  private Farewell() {}

  static void linger(BtlModule module) {
    List<Endpoint> unwarned = new ArrayList<>();
    for (Endpoint endpoint : module.endpoints()) {
      endpoint.abandon();
      // Greeting strangers would connect every pair of ranks just to part them.
      if (endpoint.hasTalked() || endpoint.isBusy()) {
        unwarned.add(endpoint);
      }
    }
    Idler idler = new Idler(true);
    long deadline = System.nanoTime() + LINGER_NANOS;
    while (true) {
      for (int i = unwarned.size() - 1; i >= 0; i--) {
        if (sayGoodbye(unwarned.get(i))) {
          unwarned.remove(i);
        }
      }
      if ((unwarned.isEmpty() && !module.hasUnsentData()) || System.nanoTime() - deadline > 0) {
        return;
      }
      idler.idle(module.progress());
    }
  }

  private static boolean sayGoodbye(Endpoint endpoint) {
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
