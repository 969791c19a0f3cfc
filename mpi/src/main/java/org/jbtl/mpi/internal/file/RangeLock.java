package org.jbtl.mpi.internal.file;

import java.nio.channels.FileLock;
import java.util.Objects;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The file system's lock on the bytes of one access in atomic mode. Taking such a lock also makes a
 * network file system's caches coherent. It is polled for, so that messages keep moving meanwhile.
 */
final class RangeLock extends Operation {
  private final Storage storage;
  private final long from;
  private final long to;
  private final Direction direction;
  private @Nullable FileLock lock;

  private RangeLock(Storage storage, long from, long to, Direction direction) {
    this.storage = storage;
    this.from = from;
    this.to = to;
    this.direction = direction;
  }

  /** Waits for the bytes between two offsets, both included. */
  static FileLock acquire(Engine engine, Storage storage, long a, long b, Direction direction) {
    RangeLock waiting = new RangeLock(storage, Math.min(a, b), Math.max(a, b) + 1, direction);
    engine.enter();
    try {
      engine.await(waiting);
    } finally {
      engine.leave();
    }
    return Objects.requireNonNull(waiting.lock);
  }

  @Override
  public String describe() {
    return "a lock on bytes " + from + " to " + to + " of a file in atomic mode";
  }

  @Override
  protected void advance() {
    try {
      lock = storage.tryLock(from, to - from, direction);
      if (lock != null) {
        finish();
      }
    } catch (MpiError e) {
      fail(e);
    }
  }
}
