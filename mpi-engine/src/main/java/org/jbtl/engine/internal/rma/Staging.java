package org.jbtl.engine.internal.rma;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One access's temporary memory outside the heap, which the next access finds ready. */
final class Staging implements AutoCloseable {
  /** Lends staging; several are out at once only while threads wait. */
  static final class Pool {
    private final ArrayDeque<Staging> idle = new ArrayDeque<>();

    Staging borrow() {
      return idle.isEmpty() ? new Staging(this) : idle.pop();
    }
  }

  private static final long LARGEST_KEPT = 1 << 20;

  private final Pool pool;
  private Span kept = new Span();
  private long used;
  private @Nullable Arena oversized;

  private Staging(Pool pool) {
    this.pool = pool;
  }

  /** Returns aligned bytes with any contents, which last until {@link #close}. */
  Span take(long bytes) {
    if (used + bytes > LARGEST_KEPT) {
      if (oversized == null) {
        oversized = Arena.ofConfined();
      }
      return Span.of(oversized.allocate(bytes, Long.BYTES));
    }
    if (used + bytes > kept.size()) {
      kept = Span.of(Arena.ofAuto().allocate(2 * (used + bytes), Long.BYTES));
      used = 0;
    }
    Span area = new Span().wrap(kept, used, bytes);
    used += Math.ceilDiv(bytes, Long.BYTES) * Long.BYTES;
    return area;
  }

  @Override
  public void close() {
    Arena freed = oversized;
    oversized = null;
    used = 0;
    pool.idle.push(this);
    if (freed != null) {
      freed.close();
    }
  }
}
