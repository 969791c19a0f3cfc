package org.jbtl.engine.internal.rma;

import static org.jbtl.btl.AtomicOperation.COMPARE_AND_SWAP;
import static org.jbtl.btl.AtomicOperation.FETCH_ADD;
import static org.jbtl.btl.AtomicOperation.SWAP;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.mpool.Span;

/**
 * The two locks that each rank of a window keeps in its own memory, taken with the transports'
 * atomics, so that a target on the same host need not be in the library.
 *
 * <pre>
 * 0  passive-target lock: holders of a shared lock, plus 2^32 for an exclusive one
 * 8  accumulate lock: 1 while some rank reads, combines and writes back
 * </pre>
 */
final class WindowLocks {
  static final int BYTES = 16;

  private static final int PASSIVE = 0;
  private static final int ACCUMULATE = 8;
  private static final long EXCLUSIVE = 1L << 32;
  private static final long FIRST_BACKOFF_NANOS = 200;
  private static final long LONGEST_BACKOFF_NANOS = 2_000_000;

  private final Channel members;
  private final Worker worker;

  WindowLocks(Channel members) {
    this.members = members;
    this.worker = members.worker();
  }

  void lock(Target target, boolean exclusive) {
    long backoff = FIRST_BACKOFF_NANOS;
    while (!(exclusive ? tryExclusive(target) : tryShared(target))) {
      backoff = wait(target, backoff);
    }
  }

  void unlock(Target target, boolean exclusive) {
    apply(target, PASSIVE, FETCH_ADD, exclusive ? -EXCLUSIVE : -1);
  }

  void lockAccumulate(Target target) {
    long backoff = FIRST_BACKOFF_NANOS;
    while (apply(target, ACCUMULATE, SWAP, 1) != 0) {
      backoff = wait(target, backoff);
    }
  }

  void unlockAccumulate(Target target) {
    apply(target, ACCUMULATE, SWAP, 0);
  }

  private boolean tryExclusive(Target target) {
    return apply(target, PASSIVE, COMPARE_AND_SWAP, EXCLUSIVE) == 0;
  }

  private boolean tryShared(Target target) {
    if (apply(target, PASSIVE, FETCH_ADD, 1) < EXCLUSIVE) {
      return true;
    }
    unlock(target, false);
    return false;
  }

  /** Makes progress for a while, which lets the holder finish; returns the next while. */
  private long wait(Target target, long nanos) {
    MpiError loss = members.loss();
    if (loss != null) {
      throw loss; // the holder may be the one that is gone
    }
    long end = System.nanoTime() + nanos;
    worker.awaitUntil(
        () -> System.nanoTime() - end > 0, () -> "a window's lock on " + target.endpoint);
    return Math.min(2 * nanos, LONGEST_BACKOFF_NANOS);
  }

  private long apply(Target target, int word, AtomicOperation what, long value) {
    long[] fetched = {0};
    Place place = new Place(target, target.control, word, Long.BYTES);
    worker.await(RmaOperation.atomic(worker, Span.of(fetched), place, what, value, 0));
    return fetched[0];
  }
}
