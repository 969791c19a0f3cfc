package org.jbtl.mpool.internal;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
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
    private final boolean plain;
    private final boolean swapped;
    private long bytesBefore = -1;
    private @Nullable WeakReference<MemorySegment> segment;

    private View(@Nullable Buffer buffer, MemorySegment all) {
      super(buffer);
      address = all.address();
      size = all.byteSize();
      isNative = Span.of(all).isNative();
      readOnly = all.isReadOnly();
      swapped = buffer != null && !orderOf(buffer).equals(ByteOrder.nativeOrder());
      plain = isNative && !swapped && !ArenaUses.isCloseable(all.scope());
    }

    public long address() {
      return address;
    }

    /** Returns whether the memory is native as a {@link Span} means it. */
    public boolean isNative() {
      return isNative;
    }

    /** Returns whether the buffer's elements have the other byte order than the processor's. */
    public boolean isSwapped() {
      return swapped;
    }

    /**
     * Returns whether {@code bytes} at {@link #address} can be used as they are while the buffer
     * lives.
     */
    public boolean offers(long bytes, boolean writable) {
      return plain && bytes <= size && !(writable && readOnly);
    }

    /** See {@link Slices}; {@code buffer} is the one that this is the view of. */
    public long bytesBefore(Buffer buffer) {
      if (bytesBefore < 0) {
        bytesBefore = Slices.bytesBefore(buffer);
      }
      return bytesBefore;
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

  /** Returns log2 of the size of the buffer's elements. */
  public static int shiftOf(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return 0;
    }
    if (buffer instanceof DoubleBuffer || buffer instanceof LongBuffer) {
      return 3;
    }
    return buffer instanceof IntBuffer || buffer instanceof FloatBuffer ? 2 : 1;
  }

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

  /** A byte buffer is raw bytes, whatever order it has been given. */
  private static ByteOrder orderOf(Buffer buffer) {
    if (buffer instanceof DoubleBuffer doubles) {
      return doubles.order();
    }
    if (buffer instanceof IntBuffer ints) {
      return ints.order();
    }
    if (buffer instanceof LongBuffer longs) {
      return longs.order();
    }
    if (buffer instanceof FloatBuffer floats) {
      return floats.order();
    }
    if (buffer instanceof ShortBuffer shorts) {
      return shorts.order();
    }
    return buffer instanceof CharBuffer chars ? chars.order() : ByteOrder.nativeOrder();
  }
}
