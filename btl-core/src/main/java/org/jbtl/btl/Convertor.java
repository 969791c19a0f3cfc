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
  private final Mover mover = new Mover();
  private @Nullable Layout layout;
  private long origin;
  private long stride;
  private long size;
  private long position;

  /** Creates a convertor over no data. */
  public Convertor() {}

  /** Starts over on all of {@code data}, which is anything that {@link Span#wrap} takes. */
  public Convertor prepare(Object data) {
    memory.wrap(data);
    return begin(null, memory.size());
  }

  /**
   * Starts over on {@code length} adjacent bytes of {@code data} from {@code offset}.
   *
   * @throws IndexOutOfBoundsException if they do not lie within {@code data}
   */
  public Convertor prepare(Object data, long offset, long length) {
    memory.wrap(memory.wrap(data), offset, length);
    return begin(null, length);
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
    this.origin = offset - low;
    this.stride = stride;
    return begin(item, Objects.checkIndex(bytes, Long.MAX_VALUE));
  }

  /** Starts over on the same data as {@code other}, at the same position. */
  public Convertor prepareLike(Convertor other) {
    memory.wrap(other.memory);
    origin = other.origin;
    stride = other.stride;
    return begin(other.layout, other.size).seek(other.position);
  }

  /** Lets go of the memory. */
  public void clear() {
    memory.clear();
    begin(null, 0);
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
    return layout == null;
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
    if (layout == null) {
      Span.copy(memory, position, target, offset, length);
    } else {
      mover.move(layout, target, offset, length, true);
    }
    position += length;
  }

  /** Takes the next {@code length} bytes of the stream from {@code source} at {@code offset}. */
  public void unpack(Span source, long offset, long length) {
    if (layout == null) {
      Span.copy(source, offset, memory, position, length);
    } else {
      mover.move(layout, source, offset, length, false);
    }
    position += length;
  }

  @SuppressWarnings("ReferenceEquality") // skips the write barrier when nothing changes
  private Convertor begin(@Nullable Layout item, long bytes) {
    if (layout != item) {
      layout = item;
    }
    size = bytes;
    position = 0;
    return this;
  }

  private final class Mover implements Layout.RunVisitor {
    private final Span packed = new Span();
    private final Span scattered = new Span();
    private long cursor;
    private boolean packing;

    void move(Layout item, Span other, long offset, long length, boolean toPacked) {
      Objects.checkFromIndexSize(position, length, size);
      packed.wrap(other, offset, length);
      cursor = 0;
      packing = toPacked;
      try {
        // Once for all runs, which would otherwise each retain an arena's memory by themselves.
        scattered.wrap(memory, 0, memory.size()).retain();
        packed.retain();
        item.forEachRun(origin, stride, position, length, this);
      } finally {
        scattered.clear();
        packed.clear();
      }
    }

    @Override
    public void visit(long offset, long length) {
      if (packing) {
        Span.copy(scattered, offset, packed, cursor, length);
      } else {
        Span.copy(packed, cursor, scattered, offset, length);
      }
      cursor += length;
    }
  }
}
