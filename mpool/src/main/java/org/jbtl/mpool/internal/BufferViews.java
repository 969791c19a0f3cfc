package org.jbtl.mpool.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Finds the memory behind a buffer without allocating, by remembering recent answers.
 *
 * <p>An answer lasts as long as its buffer, and does not keep that alive. Threads share the table
 * without locks: a lost update only costs a second look-up.
 */
public final class BufferViews {
  private static final int SLOTS = 4096;
  private static final int WAYS = 4;

  /** The kinds of scope that live as long as their buffer. To hold one would hold the memory. */
  private static final List<Class<?>> NEVER_CLOSED =
      List.of(
          Arena.ofAuto().scope().getClass(), MemorySegment.ofArray(new byte[0]).scope().getClass());

  private static final View[] TABLE = new View[SLOTS + WAYS];

  static {
    Arrays.fill(TABLE, new View(null, MemorySegment.NULL));
  }

  /**
   * All of a buffer's capacity, whatever its position and limit. Whoever uses the memory must keep
   * the buffer reachable.
   */
  public static final class View extends WeakReference<@Nullable Buffer> {
    private final long address;
    private final long size;
    private final boolean isNative;
    private final boolean readOnly;
    private final MemorySegment.@Nullable Scope closeable;
    private @Nullable WeakReference<MemorySegment> segment;

    private View(@Nullable Buffer buffer, MemorySegment all) {
      super(buffer);
      address = all.address();
      size = all.byteSize();
      isNative = Span.of(all).isNative();
      readOnly = all.isReadOnly();
      closeable = NEVER_CLOSED.contains(all.scope().getClass()) ? null : all.scope();
    }

    public long address() {
      return address;
    }

    /** Returns whether the memory is native as a {@link Span} means it. */
    public boolean isNative() {
      return isNative;
    }

    /** Returns whether {@code bytes} at {@link #address} can be used as they are, now. */
    public boolean offers(long bytes, boolean writable) {
      return isNative && bytes <= size && !(writable && readOnly) && isAlive();
    }

    public boolean isAlive() {
      return closeable == null || closeable.isAlive();
    }

    /** Returns a segment that keeps the memory alive, given the buffer that this is the view of. */
    public MemorySegment segment(Buffer buffer) {
      WeakReference<MemorySegment> last = segment;
      MemorySegment all = last == null ? null : last.get();
      if (all == null) {
        all = segmentOf(buffer);
        segment = new WeakReference<>(all);
      }
      return all;
    }
  }

  private BufferViews() {}

  @SuppressWarnings("ReferenceEquality") // Buffer.equals compares contents
  public static View of(Buffer buffer) {
    int home = System.identityHashCode(buffer) & (SLOTS - 1);
    View view = TABLE[home];
    return view.get() == buffer ? view : search(buffer, home);
  }

  @SuppressWarnings("ReferenceEquality")
  private static View search(Buffer buffer, int home) {
    int vacant = home;
    for (int slot = home + WAYS - 1; slot >= home; slot--) {
      View view = TABLE[slot];
      Buffer viewed = view.get();
      if (viewed == buffer) {
        return view;
      }
      vacant = viewed == null ? slot : vacant;
    }
    View view = new View(buffer, segmentOf(buffer));
    TABLE[vacant] = view;
    return view;
  }

  private static MemorySegment segmentOf(Buffer buffer) {
    return MemorySegment.ofBuffer(buffer.duplicate().clear());
  }
}
