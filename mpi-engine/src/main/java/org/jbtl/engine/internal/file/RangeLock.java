package org.jbtl.engine.internal.file;

import java.nio.channels.FileLock;
import org.jbtl.engine.Direction;
import org.jbtl.mpool.internal.Uninterruptible;

/**
 * The file system's lock on the bytes of one access in atomic mode. Taking such a lock also makes a
 * network file system's caches coherent. It is polled for, since a waiting call would refuse a
 * range that another thread of this process holds.
 */
final class RangeLock {
  private static final long FIRST_PAUSE_NANOS = 10_000;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000;

  private RangeLock() {}

  /** Waits for the bytes between two offsets, both included. */
  static FileLock acquire(Storage storage, long a, long b, Direction direction) {
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
      FileLock lock = storage.tryLock(Math.min(a, b), Math.abs(b - a) + 1, direction);
      if (lock != null) {
        return lock;
      }
      Uninterruptible.pause(pause);
    }
  }
}
