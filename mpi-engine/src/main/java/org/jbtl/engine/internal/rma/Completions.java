package org.jbtl.engine.internal.rma;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Worker;

/** Waits until a window's accesses are complete, and reports the first that failed. */
final class Completions {
  private final Worker worker;
  private final MessagePath messages;

  /** The targets that have had accesses which were not over at once. */
  private final List<Target> active = new ArrayList<>();

  Completions(Worker worker, MessagePath messages) {
    this.worker = worker;
    this.messages = messages;
  }

  /** Notes that an access to the target is about to be left unfinished. */
  void activate(Target target) {
    if (!target.active) {
      target.active = true;
      active.add(target);
    }
  }

  void drain(Target target, boolean remotely) {
    awaitAccesses(target, remotely);
    // A put to mapped memory is a plain store, which a later load could otherwise overtake.
    VarHandle.fullFence();
  }

  void drainAll(boolean remotely) {
    for (int i = 0; remotely && i < active.size(); i++) {
      requestFlush(active.get(i));
    }
    MpiError first = null;
    for (int i = 0; i < active.size(); i++) {
      try {
        awaitAccesses(active.get(i), false);
      } catch (MpiError e) {
        first = first == null ? e : first;
      }
    }
    worker.progressNowAndThen();
    VarHandle.fullFence();
    if (first != null) {
      throw first;
    }
  }

  void requestFlush(Target target) {
    if (target.needsFlush) {
      target.needsFlush = false;
      messages.startFlush(target).release();
    }
  }

  void awaitAccesses(Target target, boolean remotely) {
    if (remotely) {
      requestFlush(target);
    }
    if (target.unfinished > 0) {
      awaitUnfinished(target);
    } else {
      worker.progressNowAndThen(); // a rank that only ever flushes must still serve its peers
    }
    MpiError failure = target.failure;
    if (failure != null) {
      target.failure = null;
      throw failure;
    }
  }

  private void awaitUnfinished(Target target) {
    for (int polls = 0; target.unfinished > 0; polls++) {
      if (!worker.pollBriefly(polls)) {
        worker.awaitUntil(
            () -> target.unfinished == 0, () -> "one-sided accesses to " + target.endpoint);
        break;
      }
    }
    if (!target.needsFlush) {
      target.unconfirmed = 0;
    }
  }
}
