package org.jbtl.engine.internal;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jbtl.mpool.internal.Entropy;

/**
 * Makes the numbers that keep communicators apart. Each process counts from a random point of 2^57,
 * so none is reused, and none says who made it. Thread-safe.
 */
public final class ContextIds {
  /** Ids differ above these bits, which tell a communicator's channels apart. */
  public static final int SHIFT = 4;

  public static final long WORLD = 0;
  public static final long SELF = 1 << SHIFT;
  public static final long FINALIZE = 2 << SHIFT;

  /** No id has this bit or a higher one. */
  public static final long LIMIT = 1L << 62;

  private final AtomicLong last =
      new AtomicLong(
          FINALIZE + (ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong() >>> 3 & -1L << SHIFT));

  public long next() {
    return last.addAndGet(1 << SHIFT);
  }
}
