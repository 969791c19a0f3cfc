package org.jbtl.engine.internal.datatype;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpool.internal.BufferViews;
import org.jbtl.mpool.internal.BufferViews.View;
import org.jbtl.mpool.internal.HeapArrays;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Copies to and from a direct buffer or a primitive array, with less ado than a convertor. Such
 * memory is stood for by a handle: the buffer's view, or the array itself. A view does not keep its
 * buffer alive, so the copies also take that, as the owner.
 */
public final class FlatMemory {
  private static final byte[] NO_DATA = {};

  private FlatMemory() {}

  /** Returns the handle of {@code buffer}, or null unless it is of those kinds and fit for use. */
  public static @Nullable Object handleOf(
      @Nullable Object buffer, long offset, long bytes, boolean writable) {
    if ((offset | bytes | (offset + bytes)) < 0) {
      return null;
    }
    if (buffer instanceof Buffer nio) {
      View view = nio.isDirect() ? BufferViews.of(nio) : null;
      return view != null && view.offers(offset + bytes, writable) ? view : null;
    }
    if (buffer == null) {
      return (offset | bytes) == 0 ? NO_DATA : null;
    }
    int shift = HeapArrays.shiftOf(buffer);
    return shift >= 0
            && isWhole(offset | bytes, shift)
            && (offset + bytes) >>> shift <= Array.getLength(buffer)
        ? buffer
        : null;
  }

  /** Returns the buffer or array that a handle stands for. */
  public static Object memoryOf(Object handle) {
    return handle instanceof View view ? Objects.requireNonNull(view.get()) : handle;
  }

  /** Copies as many bytes as {@link #handleOf} has just been asked for. */
  public static void read(@Nullable Object owner, Object handle, long offset, long to, int bytes) {
    if (handle instanceof View view) {
      copy(owner, view.address() + offset, to, bytes);
    } else {
      int shift = HeapArrays.shiftOf(handle);
      HeapArrays.read(handle, (int) (offset >>> shift), bytes >>> shift, to);
    }
  }

  /**
   * Copies at most as many bytes as {@link #handleOf} was asked for. Returns false, and copies
   * nothing, if the bytes end within an element.
   */
  public static boolean write(
      @Nullable Object owner, Object handle, long offset, long from, int bytes) {
    if (handle instanceof View view) {

      copy(owner, from, view.address() + offset, bytes);
      return true;
    }
    int shift = HeapArrays.shiftOf(handle);
    if (!isWhole(bytes, shift)) {
      return false;
    }
    HeapArrays.write(handle, (int) (offset >>> shift), bytes >>> shift, from);
    return true;
  }

  private static void copy(@Nullable Object owner, long from, long to, int bytes) {
    try {
      Raw.copy(from, to, bytes);
    } finally {
      Reference.reachabilityFence(owner);
    }
  }

  private static boolean isWhole(long bytes, int shift) {
    return (bytes & ((1 << shift) - 1)) == 0;
  }
}
