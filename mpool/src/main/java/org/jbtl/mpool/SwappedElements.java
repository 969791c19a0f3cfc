package org.jbtl.mpool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jbtl.mpool.internal.Raw;

/**
 * Memory whose elements have the other byte order than the processor's. Offsets name the bytes as
 * they would lie in native order, so a copy may begin or end within an element.
 *
 * @param memory holds the elements
 * @param origin where in it some element starts
 * @param width the bytes in each element: 2, 4 or 8
 */
record SwappedElements(MemorySegment memory, long origin, int width) {
  private static final ByteOrder OTHER =
      ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN)
          ? ByteOrder.LITTLE_ENDIAN
          : ByteOrder.BIG_ENDIAN;
  private static final ValueLayout[] NATIVE = {
    ValueLayout.JAVA_SHORT_UNALIGNED,
    ValueLayout.JAVA_INT_UNALIGNED,
    ValueLayout.JAVA_LONG_UNALIGNED
  };
  private static final ValueLayout[] SWAPPED = {
    NATIVE[0].withOrder(OTHER), NATIVE[1].withOrder(OTHER), NATIVE[2].withOrder(OTHER)
  };

  /** Copies between {@code length} bytes at {@code at} and native memory, in either direction. */
  void copy(long at, long address, long length, boolean reading) {
    long head = Math.min(length, (origin - at) & (width - 1));
    long count = (length - head) / width;
    long tail = head + count * width;
    int kind = Integer.numberOfTrailingZeros(width) - 1;
    copyBytes(at, address, head, reading);
    if (reading) {
      MemorySegment.copy(
          memory, SWAPPED[kind], at + head, Raw.ALL, NATIVE[kind], address + head, count);
    } else {
      MemorySegment.copy(
          Raw.ALL, NATIVE[kind], address + head, memory, SWAPPED[kind], at + head, count);
    }
    copyBytes(at + tail, address + tail, length - tail, reading);
  }

  private void copyBytes(long at, long address, long length, boolean reading) {
    for (long i = 0; i < length; i++) {
      long stored = origin + ((at + i - origin) ^ (width - 1));
      if (reading) {
        Raw.putByte(address + i, memory.get(JAVA_BYTE, stored));
      } else {
        memory.set(JAVA_BYTE, stored, Raw.getByte(address + i));
      }
    }
  }
}
