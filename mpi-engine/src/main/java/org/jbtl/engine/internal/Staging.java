package org.jbtl.engine.internal;

import java.lang.foreign.Arena;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.mpool.Span;

/** Temporary memory outside the heap, which the next use finds ready. */
public final class Staging {
  private static final long LARGEST_KEPT = 4 << 20;
  private static final int ALIGNMENT = 64;

  private final Span kept = new Span();
  private final Span taken = new Span();

  /** Returns aligned bytes with any contents, which last until the next call. */
  public Span take(long bytes) {
    if (bytes > kept.size()) {
      long size =
          bytes > LARGEST_KEPT ? bytes : Math.min(LARGEST_KEPT, Math.max(ALIGNMENT, 2 * bytes));
      try {
        kept.wrap(Arena.ofAuto().allocate(size, ALIGNMENT));
      } catch (OutOfMemoryError e) {
        throw new MpiError(ErrorClass.NO_MEM, "no room to stage " + bytes + " bytes", e);
      }
    }
    return taken.wrap(kept, 0, bytes);
  }

  /** Lets go of memory that is too large to keep. */
  public void trim() {
    if (kept.size() > LARGEST_KEPT) {
      kept.clear();
      taken.clear();
    }
  }
}
