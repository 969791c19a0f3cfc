package org.jbtl.engine.internal.datatype;

import java.util.Arrays;

/**
 * The basic elements of a packed stream, as a period that repeats without end. A period is one
 * element, or stretches that each hold a whole number of some other period.
 */
public final class Signature {
  /**
   * Adjacent numbers of one width.
   *
   * @param width the bytes in each number
   * @param length the bytes from the position asked for to the end of the last number
   */
  public record Numbers(int width, long length) {}

  private static final Signature[] NO_PARTS = {};

  private final int numberWidth;
  private final Signature[] parts;
  // Where each stretch starts, and then where the period ends.
  private final long[] bytes;
  private final long[] elements;

  private Signature(int numberWidth, Signature[] parts, long[] bytes, long[] elements) {
    this.numberWidth = numberWidth;
    this.parts = parts;
    this.bytes = bytes;
    this.elements = elements;
  }

  static Signature basic(int size, int numberWidth) {
    return new Signature(numberWidth, NO_PARTS, new long[] {0, size}, new long[] {0, 1});
  }

  /** Returns {@code counts[i]} of each of the types in turn, of which some must hold data. */
  @SuppressWarnings("ReferenceEquality") // a miss only costs a stretch
  static Signature of(int[] counts, TypeMap[] types) {
    Signature[] parts = new Signature[types.length];
    long[] bytes = new long[types.length + 1];
    long[] elements = new long[types.length + 1];
    int used = 0;
    for (int i = 0; i < types.length; i++) {
      long length = counts[i] * types[i].size();
      if (length == 0) {
        continue;
      }
      Signature part = types[i].signature();
      if (used == 0 || parts[used - 1] != part) {
        parts[used++] = part;
        bytes[used] = bytes[used - 1];
        elements[used] = elements[used - 1];
      }
      bytes[used] += length;
      elements[used] += part.elementsIn(length);
    }
    return used == 1
        ? parts[0]
        : new Signature(
            0,
            Arrays.copyOf(parts, used),
            Arrays.copyOf(bytes, used + 1),
            Arrays.copyOf(elements, used + 1));
  }

  /** Returns the numbers that follow {@code position}, which must lie between two of them. */
  public Numbers numbersAt(long position) {
    long length = Long.MAX_VALUE;
    long rest = position;
    Signature period = this;
    while (period.parts.length > 0) {
      rest %= last(period.bytes);
      int stretch = stretchAt(period.bytes, rest);
      length = period.bytes[stretch + 1] - rest;
      rest -= period.bytes[stretch];
      period = period.parts[stretch];
    }
    return new Numbers(period.numberWidth, length);
  }

  long elementsIn(long length) {
    return convert(length, true);
  }

  long bytesOf(long count) {
    return convert(count, false);
  }

  private long convert(long amount, boolean fromBytes) {
    long result = 0;
    long rest = amount;
    for (Signature period = this; ; ) {
      long[] from = fromBytes ? period.bytes : period.elements;
      long[] to = fromBytes ? period.elements : period.bytes;
      result = Math.addExact(result, Math.multiplyExact(rest / last(from), last(to)));
      rest %= last(from);
      if (rest == 0) {
        return result;
      }
      if (period.parts.length == 0) {
        return -1;
      }
      int stretch = stretchAt(from, rest);
      result += to[stretch];
      rest -= from[stretch];
      period = period.parts[stretch];
    }
  }

  private static int stretchAt(long[] starts, long position) {
    int found = Arrays.binarySearch(starts, position);
    return found >= 0 ? found : -found - 2;
  }

  private static long last(long[] values) {
    return values[values.length - 1];
  }
}
