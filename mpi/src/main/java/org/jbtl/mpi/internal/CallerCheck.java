package org.jbtl.mpi.internal;

import org.jspecify.annotations.Nullable;

/**
 * Notices threads that are in the library together below {@code THREAD_MULTIPLE}. It uses no atomic
 * operation until a second thread has called.
 */
final class CallerCheck {
  static final String REMEDY =
      "start MPI with MPI.InitThread(args, MPI.THREAD_MULTIPLE), or let one thread call at a time";

  private @Nullable Thread caller;
  private int depth;
  private boolean shared;

  @SuppressWarnings("ReferenceEquality") // threads have no other equality
  void enter() {
    if (caller == Thread.currentThread() && !shared) {
      depth++;
    } else {
      enterShared();
    }
  }

  void leave() {
    depth--;
  }

  /** Returns whether more than one thread has called. */
  boolean isShared() {
    return shared;
  }

  private synchronized void enterShared() {
    Thread current = Thread.currentThread();
    if (caller != null && !caller.equals(current)) {
      shared = true;
      if (depth > 0) {
        throw ErrorClass.OTHER.error(
            "this thread called MPI while " + caller + " was in a call: " + REMEDY);
      }
    }
    caller = current;
    depth++;
  }
}
