package org.jbtl.engine;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Slices;
import org.jspecify.annotations.Nullable;

/** What an API needs to know about memory. Any thread may call it, with no engine. */
public final class Buffers {
  private Buffers() {}

  /** Returns zeroed memory that other ranks on the host can map, which the collector frees. */
  public static ByteBuffer allocate(int capacity, int elementBytes) {
    long bytes = (long) capacity * elementBytes;
    if (bytes < 0 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "a buffer holds from 0 bytes to under 2 GiB, not "
              + bytes
              + "; for more, use an array or a MemorySegment");
    }
    return SharedPool.newBuffer((int) bytes);
  }

  /** Notes that datatypes may reach back from {@code slice} to the start of {@code whole}. */
  public static <B extends Buffer> B noteSlice(B slice, B whole, int offset) {
    return Slices.note(slice, whole, offset);
  }

  /** Returns the bytes of one of the buffer's elements, or 1 for raw memory and anything else. */
  public static int elementBytes(@Nullable Object buffer) {
    return Element.heldBy(buffer).size();
  }

  /** Returns a new array of {@code base} with the buffer's bytes. */
  public static Object toArray(ByteBuffer buffer, Element base) {
    Object array = base.newArray(Math.ceilDiv(buffer.capacity(), base.size()));
    Span.copy(Span.of(buffer), 0, Span.of(array), 0, buffer.capacity());
    return array;
  }

  /** The reverse of {@link #toArray}. */
  public static void copyBack(Object array, ByteBuffer buffer) {
    Span.copy(Span.of(array), 0, Span.of(buffer), 0, buffer.capacity());
  }
}
