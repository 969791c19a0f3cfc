package org.jbtl.btl;

import java.util.Objects;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A cursor that turns memory with any {@link Layout} into a stream of bytes, or back. It can stop
 * and resume at any byte, and is reusable without allocating. Not thread-safe.
 */
public final class Convertor {
  private final Span memory = new Span();
  private @Nullable RunCopier copier;
  private boolean contiguous = true;
  private long size;
  private long position;

  /** Creates a convertor over no data. */
  public Convertor() {}

  /** Starts over on all of {@code data}, which is anything that {@link Span#wrap} takes. */
  public Convertor prepare(Object data) {
    memory.wrap(data);
    return begin(true, memory.size());
  }

  /**
   * Starts over on {@code length} adjacent bytes of {@code data} from {@code offset}.
   *
   * @throws IndexOutOfBoundsException if they do not lie within {@code data}
   */
  public Convertor prepare(Object data, long offset, long length) {
    memory.wrap(memory.wrap(data), offset, length);
    return begin(true, length);
  }

  /**
   * Starts over on {@code count} copies of {@code item}, {@code stride} bytes apart, the first with
   * its origin at {@code offset}.
   *
   * @throws IndexOutOfBoundsException if they do not lie within {@code data}
   * @throws ArithmeticException if their size or reach overflows
   */
  public Convertor prepare(Object data, long offset, Layout item, long count, long stride) {
    long bytes = Math.multiplyExact(item.size, count);
    if (bytes == 0) {
      return prepare(data, 0, 0);
    }
    if (item.isContiguous() && (count == 1 || stride == item.size)) {
      return prepare(data, Math.addExact(offset, item.low), bytes);
    }
    long last = Math.addExact(offset, Math.multiplyExact(count - 1, stride));
    long low = Math.addExact(item.low, Math.min(offset, last));
    long high = Math.addExact(item.high, Math.max(offset, last));
    memory.wrap(memory.wrap(data), low, Math.subtractExact(high, low));
    copier().describe(item, offset - low, stride);
    return begin(false, Objects.checkIndex(bytes, Long.MAX_VALUE));
  }

  /** Starts over on the same data as {@code other}, at the same position. */
  public Convertor prepareLike(Convertor other) {
    memory.wrap(other.memory);
    if (!other.contiguous) {
      copier().describeLike(other.copier());
    }
    return begin(other.contiguous, other.size).seek(other.position);
  }

  /** Lets go of the memory. */
  public void clear() {
    memory.clear();
    begin(true, 0);
  }

  /** Returns the length of the stream. */
  public long size() {
    return size;
  }

  /** Returns how many bytes of the stream lie behind the cursor. */
  public long position() {
    return position;
  }

  /** Returns how many bytes of the stream lie ahead of the cursor. */
  public long remaining() {
    return size - position;
  }

  /** Moves the cursor to any byte of the stream. */
  public Convertor seek(long newPosition) {
    position = Objects.checkFromToIndex(newPosition, size, size);
    return this;
  }

  /** Returns whether {@link #memory()} is exactly the stream, so that it can be used in place. */
  public boolean isContiguous() {
    return contiguous;
  }

  /**
   * Returns the memory from the lowest byte of the stream to the highest. The span belongs to this
   * convertor.
   */
  public Span memory() {
    return memory;
  }

  /** Copies the next {@code length} bytes of the stream into {@code target} at {@code offset}. */
  public void pack(Span target, long offset, long length) {
    if (contiguous) {
      Span.copy(memory, position, target, offset, length);
    } else {
      copier()
          .move(
              true,
              memory,
              Objects.checkFromIndexSize(position, length, size),
              target,
              offset,
              length);
    }
    position += length;
  }

  /** Takes the next {@code length} bytes of the stream from {@code source} at {@code offset}. */
  public void unpack(Span source, long offset, long length) {
    if (contiguous) {
      Span.copy(source, offset, memory, position, length);
    } else {
      copier()
          .move(
              false,
              memory,
              Objects.checkFromIndexSize(position, length, size),
              source,
              offset,
              length);
    }
    position += length;
  }

  private Convertor begin(boolean oneRun, long bytes) {
    contiguous = oneRun;
    size = bytes;
    position = 0;
    return this;
  }

  private RunCopier copier() {
    if (copier == null) {
      copier = new RunCopier();
    }
    return copier;
  }
}
