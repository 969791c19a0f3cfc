package org.jbtl.mpool.internal;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Finds the memory behind a buffer without allocating, by remembering recent answers.
 *
 * <p>Answers are held weakly, so the table keeps no buffer alive. They are immutable, so threads
 * share the table without locks: a lost update only costs a second look-up.
 */
public final class BufferViews {
  private static final int SLOTS = 4096;
  private static final int WAYS = 4;
  private static final @Nullable Entry[] TABLE = new Entry[SLOTS + WAYS];

  /** All of a buffer's capacity, whatever its position and limit; native as a span means it. */
  public record View(
      Buffer buffer,
      MemorySegment segment,
      MemorySegment.Scope scope,
      long address,
      long size,
      boolean isNative,
      boolean readOnly) {
    /** Returns whether {@code bytes} at {@link #address} can be used as they are, now. */
    public boolean offers(long bytes, boolean writable) {
      return isNative && bytes <= size && !(writable && readOnly) && scope.isAlive();
    }
  }

  private static final class Entry extends WeakReference<View> {
    Entry(View view) {
      super(view);
    }
  }

  private BufferViews() {}

  @SuppressWarnings("ReferenceEquality") // Buffer.equals compares contents
  public static View of(Buffer buffer) {
    int home = System.identityHashCode(buffer) & (SLOTS - 1);
    for (int slot = home; slot < home + WAYS; slot++) {
      View view = viewAt(slot);
      if (view == null) {
        return remember(buffer, slot);
      }
      if (view.buffer == buffer) {
        return view;
      }
    }
    return remember(buffer, home);
  }

  private static @Nullable View viewAt(int slot) {
    Entry entry = TABLE[slot];
    return entry == null ? null : entry.get();
  }

  private static View remember(Buffer buffer, int slot) {
    MemorySegment all = MemorySegment.ofBuffer(buffer.duplicate().clear());
    View view =
        new View(
            buffer,
            all,
            all.scope(),
            all.address(),
            all.byteSize(),
            Span.of(all).isNative(),
            all.isReadOnly());
    TABLE[slot] = new Entry(view);
    return view;
  }
}
