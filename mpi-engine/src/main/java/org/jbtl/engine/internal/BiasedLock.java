package org.jbtl.engine.internal;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock that costs its only user no atomic instruction, which would wait for the stores
 * of the last message to reach the peer's cache.
 *
 * <p>A thread that has taken it many times in a row gets a bias. It then enters by counting its
 * holds and looking that the bias stands. Another thread revokes the bias, forces a fence into the
 * owner, and then looks at the count: one of the two sees the other. Without a bias it is a mutex.
 *
 * <p>The lock is itself the bias of its first owner, and may be the superclass of what it guards.
 * Every load on the way to the count would delay the rest of a short call.
 */
@SuppressWarnings("ReferenceEquality") // threads and biases have no other equality
public class BiasedLock extends Bias {
  private static final int POLITE_ATTEMPTS = 16;
  private static final long NAP_NANOS = 50_000;

  private final int streakForBias;
  private final ReentrantLock mutex = new ReentrantLock();
  private final AtomicInteger waiting = new AtomicInteger();

  // Changed only under the mutex. A stale bias is a revoked one.
  private Bias bias = this;
  private @Nullable Thread lastUser;
  private int streak;

  /** Counted only once the owner of a bias has left, so that owner always sees zero. */
  private int mutexHolds;

  /**
   * Creates a lock that favours a thread from its {@code streakForBias}-th acquisition in a row.
   */
  @SuppressWarnings("this-escape") // only to a field of its own
  public BiasedLock(int streakForBias) {
    this.streakForBias = streakForBias;
  }

  /** Takes the lock if this thread has the first bias. */
  public final boolean acquireByFirstBias() {
    return owner == Thread.currentThread() && tryHold();
  }

  /** Takes the lock if this thread has any bias. */
  public final boolean acquireByBias() {
    Bias current = bias;
    return current.owner == Thread.currentThread() && current.tryHold();
  }

  /** Takes the lock, after {@link #acquireByBias} has not. */
  public final void acquireByMutex() {
    if (!mutex.tryLock()) {
      lockContended();
    }
    revoke();
    if (isHeldByBias()) {
      awaitOwner();
    }
    Thread current = Thread.currentThread();
    streak = current.equals(lastUser) ? streak + 1 : 1;
    lastUser = current;
    if (streak >= streakForBias && mutex.getHoldCount() == 1 && !isWanted()) {
      Bias granted = biasFor(current);
      granted.owner = current;
      granted.holds = 1;
      granted.revoked = false;
      bias = granted;
      mutex.unlock();
    } else {
      mutexHolds++;
    }
  }

  /** Takes the lock for a helper, only if no other thread holds or wants it. It earns no bias. */
  public final boolean tryAcquireAsHelper() {
    Bias seen = bias;
    if (isHeldByBias() || isWanted()) {
      return false;
    }
    if (!seen.revoked && seen.owner != null) {
      var _ =
          AsymmetricFence.usesKernel(seen.owner); // what is slow to load must not hold the owner up
    }
    if (!mutex.tryLock()) {
      return false;
    }
    revoke();
    streak = 0;
    boolean free = !isHeldByBias();
    if (free) {
      mutexHolds++;
    } else {
      mutex.unlock();
    }
    return free;
  }

  public final void release() {
    if (mutexHolds == 0 && bias == this) {
      dropHold();
    } else {
      releaseOtherwise();
    }
  }

  /** Returns how often the calling thread, which holds the lock, has taken it. */
  int holdCount() {
    return mutexHolds == 0 ? bias.holds : mutexHolds;
  }

  /** Gives up the holder's own bias, which spares the next thread the fence. */
  void dropBias() {
    bias.revoked = true;
    streak = 0;
  }

  /** Returns whether a thread is waiting for the lock. */
  boolean isWanted() {
    return waiting.get() != 0;
  }

  /** Returns whether no other thread of the program seems to have had the lock since this one. */
  boolean wasLastUsedHere() {
    return Thread.currentThread().equals(lastUser);
  }

  /** Gives waiting threads a moment to take the lock, which the caller has released. */
  @SuppressWarnings("ThreadPriorityCheck") // a matter of fairness only
  void yieldToWaiters() {
    for (int i = 0; i < POLITE_ATTEMPTS && isWanted(); i++) {
      Thread.yield();
    }
  }

  /** Apart, so that a JIT hint can keep it out of every caller. */
  private void releaseOtherwise() {
    if (mutexHolds == 0) {
      bias.dropHold();
    } else {
      mutexHolds--;
      mutex.unlock();
    }
  }

  private Bias biasFor(Thread thread) {
    if (owner == null || owner == thread) {
      return this;
    }
    return bias.owner == thread ? bias : new Bias();
  }

  private boolean isHeldByBias() {
    return bias.isHeld();
  }

  private void revoke() {
    Bias current = bias;
    if (!current.revoked && current.owner != null) {
      current.revoked = true;
      AsymmetricFence.force(current.owner);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // a holder that polls lets go sooner than a park ends
  private void lockContended() {
    waiting.incrementAndGet();
    boolean locked = false;
    for (int i = 0; i < POLITE_ATTEMPTS && !locked; i++) {
      Thread.yield();
      locked = mutex.tryLock();
    }
    if (!locked) {
      mutex.lock();
    }
    waiting.decrementAndGet();
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void awaitOwner() {
    waiting.incrementAndGet();
    for (int i = 0; isHeldByBias(); i++) {
      if (i < POLITE_ATTEMPTS) {
        Thread.yield();
      } else {
        Uninterruptible.pause(NAP_NANOS);
      }
    }
    waiting.decrementAndGet();
  }
}
