package org.jbtl.engine.internal;

import java.util.concurrent.locks.LockSupport;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** A thread that waits for an operation without its worker's lock, while another thread polls. */
final class Waiter implements Operation.Observer {
  final Thread thread = Thread.currentThread();
  final Operation operation;
  private final Operation.@Nullable Observer next;
  private volatile boolean signalled;

  /** Starts to observe; the caller holds the lock. */
  @SuppressWarnings("this-escape") // nothing is told before the lock is released
  Waiter(Operation operation) {
    this.operation = operation;
    next = operation.observe(this);
  }

  @Override
  public void onDone() {
    signal();
    if (next != null) {
      next.onDone();
    }
  }

  void signal() {
    signalled = true;
    LockSupport.unpark(thread);
  }

  /** Yields until signalled, and returns false if {@code nanos} pass first. */
  @SuppressWarnings("ThreadPriorityCheck") // the poller may need this processor
  boolean spin(long nanos) {
    for (long start = System.nanoTime(); !signalled && System.nanoTime() - start < nanos; ) {
      Thread.yield();
    }
    return signalled;
  }

  /** Parks until signalled. An interrupt is kept. */
  void park() {
    boolean interrupted = false;
    while (!signalled) {
      interrupted |= Thread.interrupted();
      LockSupport.park(this);
    }
    Uninterruptible.restore(interrupted);
  }
}
