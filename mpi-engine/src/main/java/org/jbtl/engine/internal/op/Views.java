package org.jbtl.engine.internal.op;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jbtl.engine.Element;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Typed buffers over the address space, each a gigabyte and some overlap. They own no memory.
 *
 * <p>Kernels read native memory through these and not through a segment, because a segment loads a
 * floating-point number as integer bits, and JDK 25 does not vectorise the move between the two.
 */
final class Views {
  static final int STEP = 1 << 30;

  private static final int SLOT_BITS = 10;
  // Entries are immutable, so threads share the table without a lock.
  private static final @Nullable View[] TABLE = new View[(1 << SLOT_BITS) + 1];

  private record View(long key, Buffer buffer) {}

  private Views() {}

  /** Returns a buffer of {@code lane} that holds {@code address} and a kernel's worth beyond. */
  static Buffer around(long address, Element lane) {
    long base = address & (-STEP | (lane.size() - 1));
    long key = base + (long) Long.BYTES * lane.code();
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
    View first = TABLE[slot];
    if (first != null && first.key == key) {
      return first.buffer;
    }
    View second = TABLE[slot + 1];
    if (second != null && second.key == key) {
      return second.buffer;
    }
    View view = new View(key, create(base, lane));
    TABLE[slot + 1] = first;
    TABLE[slot] = view;
    return view.buffer;
  }

  /** Returns where {@code address} lies in the buffer {@link #around} it. */
  static int index(long address, Element lane) {
    return ((int) address & (STEP - 1)) >>> Integer.numberOfTrailingZeros(lane.size());
  }

  private static Buffer create(long base, Element lane) {
    long length = STEP + (long) Long.BYTES * Kernel.MAX_COUNT;
    ByteBuffer bytes = Raw.ALL.asSlice(base, length).asByteBuffer().order(ByteOrder.nativeOrder());
    return switch (lane) {
      case DOUBLE -> bytes.asDoubleBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case LONG -> bytes.asLongBuffer();
      case INT -> bytes.asIntBuffer();
      case SHORT -> bytes.asShortBuffer();
      case CHAR -> bytes.asCharBuffer();
      default -> bytes;
    };
  }
}
