package org.jbtl.engine.internal.datatype;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.BufferViews;
import org.jbtl.mpool.internal.BufferViews.View;
import org.jbtl.mpool.internal.HeapArrays;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Copies to and from a direct buffer or a primitive array, with less ado than a convertor. Checked
 * memory is stood for by its owner and a <em>place</em>: an address, or an offset into the array
 * beside the size of its elements.
 */
public final class FlatMemory {
  /** The place of memory that needs a convertor, or is not fit for use. */
  public static final long NONE = -1;

  private static final byte[] NO_DATA = {};
  private static final int KIND_SHIFT = 60;
  private static final long IN_ARRAY = 4L << KIND_SHIFT;
  private static final long OFFSET_MASK = (1L << KIND_SHIFT) - 1;

  private FlatMemory() {}

  /** Returns the place of {@code bytes} at {@code offset}, or {@link #NONE}. */
  public static long locate(@Nullable Object buffer, long offset, long bytes, boolean writable) {
    if ((offset | bytes | (offset + bytes)) < 0) {
      return NONE;
    }
    if (buffer instanceof Buffer nio) {
      View view = nio.isDirect() ? BufferViews.of(nio) : null;
      return view != null && view.offers(offset + bytes, writable) ? view.address() + offset : NONE;
    }
    if (buffer == null) {
      return (offset | bytes) == 0 ? 0 : NONE;
    }
    int shift = HeapArrays.shiftOf(buffer);
    return shift >= 0
            && isWhole(offset | bytes, shift)
            && (offset + bytes) >>> shift <= Array.getLength(buffer)
        ? inArray(shift, offset)
        : NONE;
  }

  /** Returns the place of retained memory, whose owner is its array; or {@link #NONE}. */
  public static long locate(Span memory) {
    Object array = memory.array();
    if (array != null) {
      return inArray(HeapArrays.shiftOf(array), memory.address());
    }
    return memory.isNative() ? memory.address() : NONE;
  }

  /** Returns the place of a part, or {@link #NONE} if it splits an element or there is no whole. */
  public static long locatePart(long whole, long offset, long bytes) {
    long place = whole + offset;
    return whole != NONE && bytes <= Integer.MAX_VALUE && isWhole(place | bytes, shiftOf(whole))
        ? place
        : NONE;
  }

  @SuppressWarnings("ReferenceEquality") // arrays are the same memory only if identical
  public static boolean overlap(
      @Nullable Object owner,
      long place,
      long bytes,
      @Nullable Object otherOwner,
      long otherPlace,
      long otherBytes) {
    return (place < IN_ARRAY || owner == otherOwner)
        && place < otherPlace + otherBytes
        && otherPlace < place + bytes;
  }

  /** Returns whether a place is an address in native memory. */
  public static boolean isAddress(long place) {
    return place < IN_ARRAY;
  }

  /** Points a convertor at memory that has been located. */
  public static void prepare(Convertor into, @Nullable Object owner, long place, long bytes) {
    long start = owner instanceof Buffer nio ? BufferViews.of(nio).address() : 0;
    into.prepare(owner == null ? NO_DATA : owner, (place & OFFSET_MASK) - start, bytes);
  }

  /** Points a span at memory that has been located, whose owner the caller keeps reachable. */
  public static void view(Span into, @Nullable Object owner, long place, long bytes) {
    if (place < IN_ARRAY) {
      into.wrapAddress(place, bytes);
    } else {
      into.wrap(into.wrap(Objects.requireNonNull(owner)), place & OFFSET_MASK, bytes);
    }
  }

  /** Copies as many bytes as {@link #locate} was asked for. */
  public static void read(@Nullable Object owner, long place, long to, int bytes) {
    if (place < IN_ARRAY) {
      copy(owner, place, to, bytes);
    } else {
      readArray(Objects.requireNonNull(owner), place, to, bytes);
    }
  }

  /** As {@link #read}, for a place that is no address. */
  public static void readArray(Object array, long place, long to, int bytes) {
    int shift = shiftOf(place);
    HeapArrays.read(array, (int) (place >>> shift), bytes >>> shift, to);
  }

  /**
   * Copies at most as many bytes as {@link #locate} was asked for. Returns false, and copies
   * nothing, if the bytes end within an element.
   */
  public static boolean write(@Nullable Object owner, long place, long from, int bytes) {
    if (place < IN_ARRAY) {
      copy(owner, from, place, bytes);
      return true;
    }
    int shift = shiftOf(place);
    if (!isWhole(bytes, shift)) {
      return false;
    }
    HeapArrays.write(Objects.requireNonNull(owner), (int) (place >>> shift), bytes >>> shift, from);
    return true;
  }

  /**
   * Copies between places whose owners the caller keeps reachable, or returns false if they lie in
   * arrays of different types.
   */
  public static boolean copy(
      @Nullable Object fromOwner, long from, @Nullable Object toOwner, long to, int bytes) {
    if (to < IN_ARRAY) {
      read(fromOwner, from, to, bytes);
      return true;
    }
    if (from < IN_ARRAY) {
      return write(toOwner, to, from, bytes);
    }
    if (Objects.requireNonNull(fromOwner).getClass()
        != Objects.requireNonNull(toOwner).getClass()) {
      return false;
    }
    int shift = shiftOf(to);
    System.arraycopy(
        fromOwner, (int) (from >>> shift), toOwner, (int) (to >>> shift), bytes >>> shift);
    return true;
  }

  private static long inArray(int shift, long offset) {
    return IN_ARRAY | (long) shift << KIND_SHIFT | offset;
  }

  private static void copy(@Nullable Object owner, long from, long to, int bytes) {
    try {
      Raw.copy(from, to, bytes);
    } finally {
      Reference.reachabilityFence(owner);
    }
  }

  private static int shiftOf(long place) {
    return (int) (place >>> KIND_SHIFT) & 3;
  }

  private static boolean isWhole(long bytes, int shift) {
    return (bytes & ((1 << shift) - 1)) == 0;
  }
}
