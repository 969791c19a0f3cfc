package org.jbtl.engine.internal.rma;

import static org.jbtl.btl.AtomicOperation.COMPARE_AND_SWAP;
import static org.jbtl.btl.AtomicOperation.FETCH_ADD;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.mpool.internal.Raw;

/**
 * The two locks that each rank of a window keeps in its own memory. Peers that have that mapped
 * take them with the processor's atomics, so that the target need not be in the library.
 *
 * <pre>
 *  0  passive-target lock: holders of a shared lock, plus 2^32 for an exclusive one
 * 64  accumulate lock: 1 while the target, or a rank that has it mapped, combines data
 * </pre>
 */
final class WindowLocks {
  static final int BYTES = 128;
  static final int ACCUMULATE = 64;

  private static final int PASSIVE = 0;
  private static final long EXCLUSIVE = 1L << 32;
  private static final long FIRST_BACKOFF_NANOS = 200;
  private static final long LONGEST_BACKOFF_NANOS = 2_000_000;

  private final Channel members;
  private final Worker worker;
  private final TransferPath transfers;

  WindowLocks(Channel members, TransferPath transfers) {
    this.members = members;
    this.worker = members.worker();
    this.transfers = transfers;
  }

  void lock(Target target, boolean exclusive) {
    long backoff = FIRST_BACKOFF_NANOS;
    while (!(exclusive ? tryExclusive(target) : tryShared(target))) {
      backoff = wait(target, backoff);
    }
  }

  void unlock(Target target, boolean exclusive) {
    apply(target, FETCH_ADD, exclusive ? -EXCLUSIVE : -1);
  }

  /** Takes a target's accumulate lock and returns its address, or returns 0 if it is not mapped. */
  long lockAccumulate(Target target, Operation needy) {
    for (int polls = 0; ; polls++) {
      long control = target.endpoint.mappedAddress(target.control);
      if (control == 0 || tryLockAccumulate(control + ACCUMULATE)) {
        return control == 0 ? 0 : control + ACCUMULATE;
      }
      checkMembers();
      worker.pause(polls, needy);
    }
  }

  static boolean tryLockAccumulate(long lock) {
    return Raw.getLongAcquire(lock) == 0 && Raw.getAndSetLong(lock, 1) == 0;
  }

  static void unlockAccumulate(long lock) {
    Raw.putLongRelease(lock, 0);
  }

  private boolean tryExclusive(Target target) {
    return apply(target, COMPARE_AND_SWAP, EXCLUSIVE) == 0;
  }

  private boolean tryShared(Target target) {
    if (apply(target, FETCH_ADD, 1) < EXCLUSIVE) {
      return true;
    }
    unlock(target, false);
    return false;
  }

  /** Makes progress for a while, which lets the holder finish; returns the next while. */
  private long wait(Target target, long nanos) {
    checkMembers();
    long end = System.nanoTime() + nanos;
    worker.awaitUntil(
        () -> System.nanoTime() - end > 0, () -> "a window's lock on " + target.endpoint);
    return Math.min(2 * nanos, LONGEST_BACKOFF_NANOS);
  }

  /** The holder may be the rank that is gone. */
  private void checkMembers() {
    MpiError loss = members.loss();
    if (loss != null) {
      throw loss;
    }
  }

  private long apply(Target target, AtomicOperation what, long value) {
    long control = target.endpoint.mappedAddress(target.control);
    if (control != 0) {
      return what == FETCH_ADD
          ? Raw.getAndAddLong(control + PASSIVE, value)
          : Raw.compareAndExchangeLong(control + PASSIVE, 0, value);
    }
    RmaAccess access = worker.windowService().newAccess();
    try {
      return transfers.atomic(
          access.locate(target, target.control, PASSIVE, TypeMap.BYTES, Long.BYTES), what, value);
    } finally {
      access.release();
    }
  }
}
