package org.jbtl.btl;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Which bytes of some memory make up a message, and in what order. Immutable and thread-safe.
 *
 * <p>Layouts nest, and the factories merge what is adjacent, so a layout's size in memory follows
 * its description and not the number of runs. Offsets are relative to an origin and may be
 * negative. Factories throw {@link ArithmeticException} if an offset or size overflows.
 */
public abstract sealed class Layout {
  /** The deepest nesting that remains after merging. */
  public static final int MAX_DEPTH = 1024;

  private static final Layout EMPTY = new Run(0, 0);

  /** Receives runs of adjacent bytes in message order. */
  public interface RunVisitor {
    /** Takes the next {@code length} bytes of the message, which lie at {@code offset}. */
    void visit(long offset, long length);
  }

  final long size;
  final long low;
  final long high;
  final int depth;

  private Layout(long size, long low, long high, int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("the layout nests deeper than the limit of " + MAX_DEPTH);
    }
    this.size = size;
    this.low = low;
    this.high = high;
    this.depth = depth;
  }

  /** Returns {@code length} adjacent bytes from the origin. */
  public static Layout contiguous(long length) {
    return new Run(0, notNegative(length, "length"));
  }

  /** Returns {@code count} blocks of {@code blockLength} bytes that start {@code stride} apart. */
  public static Layout strided(long count, long blockLength, long stride) {
    return contiguous(blockLength).repeat(count, stride);
  }

  /** Returns the parts one after the other, each with its origin moved by its displacement. */
  public static Layout sequence(long[] displacements, Layout[] parts) {
    if (displacements.length != parts.length) {
      throw new IllegalArgumentException(
          displacements.length + " displacements for " + parts.length + " parts");
    }
    List<Layout> merged = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      Layout part = parts[i].shift(displacements[i]);
      if (part.size == 0) {
        continue;
      }
      if (part instanceof Run
          && !merged.isEmpty()
          && merged.getLast() instanceof Run last
          && last.high == part.low) {
        merged.set(merged.size() - 1, new Run(last.low, Math.addExact(last.size, part.size)));
      } else {
        merged.add(part);
      }
    }
    return switch (merged.size()) {
      case 0 -> EMPTY;
      case 1 -> merged.getFirst();
      default -> Sequence.of(merged.toArray(new Layout[0]));
    };
  }

  /** Returns {@code count} copies of this layout whose origins are {@code stride} apart. */
  public final Layout repeat(long count, long stride) {
    if (notNegative(count, "count") == 0 || size == 0) {
      return EMPTY;
    }
    if (count == 1) {
      return this;
    }
    if (isContiguous() && stride == size) {
      return new Run(low, Math.multiplyExact(size, count));
    }
    if (this instanceof Repeat inner && Math.multiplyExact(inner.count, inner.stride) == stride) {
      return Repeat.of(
          inner.item, Math.multiplyExact(inner.count, count), inner.stride, inner.shift);
    }
    return Repeat.of(this, count, stride, 0);
  }

  /** Returns the number of bytes in the message. */
  public final long size() {
    return size;
  }

  /** Returns the lowest offset that the layout touches. */
  public final long lowerBound() {
    return low;
  }

  /** Returns the offset just past the highest byte that the layout touches. */
  public final long upperBound() {
    return high;
  }

  /** Returns whether the message is one run, which starts at {@link #lowerBound()}. */
  public final boolean isContiguous() {
    return this instanceof Run;
  }

  /**
   * Visits the runs that hold {@code length} bytes of the message from {@code position}, as if the
   * layout were repeated every {@code stride} bytes from {@code origin} for as long as needed.
   */
  public final void forEachRun(
      long origin, long stride, long position, long length, RunVisitor visitor) {
    if (length == 0) {
      return;
    }
    if (isContiguous() && stride == size) {
      visitor.visit(origin + low + position, length);
      return;
    }
    long at = origin + position / size * stride;
    long skip = position % size;
    for (long left = length; left > 0; at += stride) {
      long piece = Math.min(left, size - skip);
      walk(at, skip, piece, visitor);
      left -= piece;
      skip = 0;
    }
  }

  /** Visits {@code length} bytes from {@code position}, all within one copy of this layout. */
  abstract void walk(long origin, long position, long length, RunVisitor visitor);

  abstract Layout shift(long by);

  private static long notNegative(long value, String what) {
    if (value < 0) {
      throw new IllegalArgumentException(what + " is negative: " + value);
    }
    return value;
  }

  private static final class Run extends Layout {
    Run(long offset, long length) {
      super(length, offset, Math.addExact(offset, length), 0);
    }

    @Override
    void walk(long origin, long position, long length, RunVisitor visitor) {
      visitor.visit(origin + low + position, length);
    }

    @Override
    Layout shift(long by) {
      return new Run(Math.addExact(low, by), size);
    }
  }

  private static final class Repeat extends Layout {
    final Layout item;
    final long count;
    final long stride;
    final long shift;

    private Repeat(Layout item, long count, long stride, long shift, long low, long high) {
      super(Math.multiplyExact(item.size, count), low, high, item.depth + 1);
      this.item = item;
      this.count = count;
      this.stride = stride;
      this.shift = shift;
    }

    static Repeat of(Layout item, long count, long stride, long shift) {
      long last = Math.addExact(shift, Math.multiplyExact(count - 1, stride));
      long low = Math.addExact(item.low, Math.min(shift, last));
      long high = Math.addExact(item.high, Math.max(shift, last));
      return new Repeat(item, count, stride, shift, low, high);
    }

    @Override
    void walk(long origin, long position, long length, RunVisitor visitor) {
      item.forEachRun(origin + shift, stride, position, length, visitor);
    }

    @Override
    Layout shift(long by) {
      return of(item, count, stride, Math.addExact(shift, by));
    }
  }

  private static final class Sequence extends Layout {
    final Layout[] parts;
    final long[] positions;
    final long shift;

    private Sequence(Layout[] parts, long[] positions, long shift, long low, long high, int depth) {
      super(positions[parts.length], low, high, depth);
      this.parts = parts;
      this.positions = positions;
      this.shift = shift;
    }

    static Sequence of(Layout[] parts) {
      long[] positions = new long[parts.length + 1];
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      int depth = 0;
      for (int i = 0; i < parts.length; i++) {
        positions[i + 1] = Math.addExact(positions[i], parts[i].size);
        low = Math.min(low, parts[i].low);
        high = Math.max(high, parts[i].high);
        depth = Math.max(depth, parts[i].depth);
      }
      return new Sequence(parts, positions, 0, low, high, depth + 1);
    }

    @Override
    void walk(long origin, long position, long length, RunVisitor visitor) {
      int found = position == 0 ? 0 : Arrays.binarySearch(positions, position);
      int index = found >= 0 ? found : -found - 2;
      long skip = position - positions[index];
      for (long left = length; left > 0; index++) {
        long piece = Math.min(left, parts[index].size - skip);
        parts[index].walk(origin + shift, skip, piece, visitor);
        left -= piece;
        skip = 0;
      }
    }

    @Override
    Layout shift(long by) {
      return new Sequence(
          parts,
          positions,
          Math.addExact(shift, by),
          Math.addExact(low, by),
          Math.addExact(high, by),
          depth);
    }
  }
}
