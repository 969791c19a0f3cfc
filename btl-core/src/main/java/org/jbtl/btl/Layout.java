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

  /**
   * Many copies of a layout with few runs are moved run by run, each run across a batch of them.
   */
  private static final int FEW_RUNS = 16;

  private static final int BATCH = 128;

  /** Receives runs of adjacent bytes in message order. */
  public interface RunVisitor {
    /** Takes the next {@code length} bytes of the message, which lie at {@code offset}. */
    void visit(long offset, long length);

    /**
     * Takes the next {@code count} runs, of {@code length} bytes each, which start {@code stride}
     * apart.
     */
    default void visitStrided(long offset, long length, long stride, long count) {
      for (long i = 0; i < count; i++) {
        visit(offset + i * stride, length);
      }
    }
  }

  final long size;
  final long low;
  final long high;
  final int depth;
  final long runs;

  /** The OR of all offsets and lengths, whose low zeros give the layout's alignment. */
  final long bits;

  private final boolean ascending;

  private Layout(
      long size, long low, long high, int depth, long runs, long bits, boolean ascending) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("the layout nests deeper than the limit of " + MAX_DEPTH);
    }
    this.size = size;
    this.low = low;
    this.high = high;
    this.depth = depth;
    this.runs = runs;
    this.bits = bits;
    this.ascending = ascending;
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

  /** Returns the number of runs, of which a few may touch. */
  public final long runs() {
    return runs;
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

  /** Returns whether each run lies wholly after the one before it. */
  public final boolean isAscending() {
    return ascending;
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
    for (long left = length; left > 0; skip = 0) {
      long whole = skip == 0 && isContiguous() ? left / size : 0;
      if (whole > 1) {
        visitor.visitStrided(at + low, size, stride, whole);
        left -= whole * size;
        at += whole * stride;
      } else {
        long piece = Math.min(left, size - skip);
        walk(at, skip, piece, visitor);
        left -= piece;
        at += stride;
      }
    }
  }

  /** Visits {@code length} bytes from {@code position}, all within one copy of this layout. */
  abstract void walk(long origin, long position, long length, RunVisitor visitor);

  abstract Layout shift(long by);

  /**
   * Moves what {@link #forEachRun} would visit, in any order, to or from the address {@code
   * packed}.
   */
  final void copy(
      RunCopier copier, long origin, long stride, long position, long length, long packed) {
    long at = origin;
    long done = 0;
    if (position > 0) {
      long skip = position % size;
      at += position / size * stride;
      done = Math.min(length, size - skip);
      copyPart(copier, at, skip, done, packed);
      at += stride;
    }
    long whole = length - done <= size ? 0 : (length - done) / size;
    if (isContiguous() || (runs <= FEW_RUNS && whole > runs)) {
      long batch = isContiguous() ? whole : BATCH;
      for (long first = 0; first < whole; first += batch) {
        copyAcross(
            copier,
            at + first * stride,
            stride,
            Math.min(batch, whole - first),
            packed + done + first * size,
            size);
      }
      at += whole * stride;
      done += whole * size;
    }
    for (; done < length; done += size, at += stride) {
      copyPart(copier, at, 0, Math.min(size, length - done), packed + done);
    }
  }

  /** Moves {@code length} bytes from {@code position}, all within one copy of this layout. */
  abstract void copyPart(RunCopier copier, long origin, long position, long length, long packed);

  /** Moves {@code copies} whole copies, one run of all of them at a time. */
  abstract void copyAcross(
      RunCopier copier, long origin, long step, long copies, long packed, long packedStep);

  private static long notNegative(long value, String what) {
    if (value < 0) {
      throw new IllegalArgumentException(what + " is negative: " + value);
    }
    return value;
  }

  private static final class Run extends Layout {
    Run(long offset, long length) {
      super(length, offset, Math.addExact(offset, length), 0, 1, offset | length, true);
    }

    @Override
    void walk(long origin, long position, long length, RunVisitor visitor) {
      visitor.visit(origin + low + position, length);
    }

    @Override
    Layout shift(long by) {
      return new Run(Math.addExact(low, by), size);
    }

    @Override
    void copyPart(RunCopier copier, long origin, long position, long length, long packed) {
      copier.strided(origin + low + position, length, 0, 1, packed, 0);
    }

    @Override
    void copyAcross(
        RunCopier copier, long origin, long step, long copies, long packed, long packedStep) {
      copier.strided(origin + low, size, step, copies, packed, packedStep);
    }
  }

  private static final class Repeat extends Layout {
    final Layout item;
    final long count;
    final long stride;
    final long shift;

    private Repeat(Layout item, long count, long stride, long shift, long low, long high) {
      super(
          Math.multiplyExact(item.size, count),
          low,
          high,
          item.depth + 1,
          item.runs * count,
          item.bits | stride | shift,
          item.isAscending() && stride >= item.high - item.low);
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

    @Override
    void copyPart(RunCopier copier, long origin, long position, long length, long packed) {
      item.copy(copier, origin + shift, stride, position, length, packed);
    }

    @Override
    void copyAcross(
        RunCopier copier, long origin, long step, long copies, long packed, long packedStep) {
      for (long i = 0; i < count; i++) {
        item.copyAcross(
            copier, origin + shift + i * stride, step, copies, packed + i * item.size, packedStep);
      }
    }
  }

  private static final class Sequence extends Layout {
    final Layout[] parts;
    final long[] positions;

    /** The parts' lowest offsets, which is all there is to know of them if each is a run. */
    final long[] offsets;

    final long shift;

    private Sequence(
        Layout[] parts,
        long[] positions,
        long[] offsets,
        long low,
        long high,
        int depth,
        long runs,
        long bits,
        boolean ascending) {
      super(positions[parts.length], low, high, depth, runs, bits, ascending);
      this.parts = parts;
      this.positions = positions;
      this.offsets = offsets;
      this.shift = 0;
    }

    private Sequence(Sequence other, long by) {
      super(
          other.size,
          Math.addExact(other.low, by),
          Math.addExact(other.high, by),
          other.depth,
          other.runs,
          other.bits | by,
          other.isAscending());
      parts = other.parts;
      positions = other.positions;
      offsets = other.offsets;
      shift = Math.addExact(other.shift, by);
    }

    static Sequence of(Layout[] parts) {
      long[] positions = new long[parts.length + 1];
      long[] offsets = new long[parts.length];
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      int depth = 0;
      long runs = 0;
      long bits = 0;
      boolean ascending = true;
      for (int i = 0; i < parts.length; i++) {
        Layout part = parts[i];
        positions[i + 1] = Math.addExact(positions[i], part.size);
        offsets[i] = part.low;
        ascending &= part.isAscending() && part.low >= high;
        low = Math.min(low, part.low);
        high = Math.max(high, part.high);
        depth = Math.max(depth, part.depth);
        runs += part.runs;
        bits |= part.bits;
      }
      return new Sequence(parts, positions, offsets, low, high, depth + 1, runs, bits, ascending);
    }

    @Override
    void walk(long origin, long position, long length, RunVisitor visitor) {
      int index = partAt(position);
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
      return new Sequence(this, by);
    }

    @Override
    void copyPart(RunCopier copier, long origin, long position, long length, long packed) {
      long end = position + length;
      int index = partAt(position);
      for (long at = position; at < end; ) {
        if (depth == 1 && at == positions[index] && positions[index + 1] <= end) {
          int stop = end == size ? parts.length : partAt(end);
          copier.indexed(origin + shift, offsets, positions, index, stop, packed - position);
          index = stop;
        } else {
          long piece = Math.min(end, positions[index + 1]) - at;
          parts[index].copyPart(
              copier, origin + shift, at - positions[index], piece, packed + at - position);
          index++;
        }
        at = positions[index];
      }
    }

    @Override
    void copyAcross(
        RunCopier copier, long origin, long step, long copies, long packed, long packedStep) {
      for (int i = 0; i < parts.length; i++) {
        parts[i].copyAcross(
            copier, origin + shift, step, copies, packed + positions[i], packedStep);
      }
    }

    private int partAt(long position) {
      int found = position == 0 ? 0 : Arrays.binarySearch(positions, position);
      return found >= 0 ? found : -found - 2;
    }
  }
}
