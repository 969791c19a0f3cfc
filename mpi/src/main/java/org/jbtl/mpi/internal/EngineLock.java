package org.jbtl.mpi.internal;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jbtl.btl.Idler;

/**
 * The one lock of {@code THREAD_MULTIPLE}. A waiting thread holds it only for each poll, and lets
 * threads that have a call to start go first.
 */
final class EngineLock {
  private static final int POLITE_ATTEMPTS = 16;
  private static final long VIRTUAL_NAP_NANOS = 20_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicInteger arriving = new AtomicInteger();
  private final ArrayDeque<Idler> spareIdlers = new ArrayDeque<>();

  void acquire() {
    if (!lock.tryLock()) {
      arriving.incrementAndGet();
      lock.lock();
      arriving.decrementAndGet();
    }
  }

  void release() {
    lock.unlock();
  }

  /** Lends an idler that never spins, as another thread may need this processor or carrier. */
  Idler borrowIdler() {
    Idler idler = spareIdlers.isEmpty() ? new Idler(true) : spareIdlers.pop();
    idler.reset();
    return idler;
  }

  void giveBack(Idler idler) {
    spareIdlers.push(idler);
  }

  /** Idles with the lock released, however often this thread holds it. */
  @SuppressWarnings("ThreadPriorityCheck") // a matter of fairness only
  void pause(Idler idler, int work) {
    int holds = lock.getHoldCount();
    for (int i = 0; i < holds; i++) {
      lock.unlock();
    }
    idler.idle(work);
    if (work == 0 && Thread.currentThread().isVirtual()) {
      // Virtual threads that only yield keep their carriers from those that have yet to run.
      LockSupport.parkNanos(VIRTUAL_NAP_NANOS);
    }
    for (int i = 0; i < POLITE_ATTEMPTS && arriving.get() > 0; i++) {
      Thread.yield();
    }
    for (int i = 0; i < holds; i++) {
      acquire();
    }
  }
}
