package org.jbtl.engine.internal.datatype;

/**
 * The bounds that place copies of a type side by side.
 *
 * @param lower the lower bound in bytes
 * @param upper the upper bound in bytes, which a resized type may have below the lower
 * @param alignment the strictest alignment among the type's elements
 * @param source what set the bounds
 */
record Bounds(long lower, long upper, int alignment, Source source) {
  static final Bounds NONE = new Bounds(0, 0, 1, Source.NOTHING);

  /** Where types are combined, only the bounds with the latest source count. */
  enum Source {
    NOTHING,
    DATA,
    RESIZING
  }

  long extent() {
    return Math.subtractExact(upper, lower);
  }

  /**
   * Returns the bounds of {@code count} copies, {@code stride} apart from {@code origin}. As in
   * Open MPI, a copy of an empty type counts as data of no length.
   */
  Bounds repeat(long origin, long count, long stride) {
    if (count == 0) {
      return NONE;
    }
    long last = Math.addExact(origin, Math.multiplyExact(count - 1, stride));
    return new Bounds(
        Math.addExact(lower, Math.min(origin, last)),
        Math.addExact(upper, Math.max(origin, last)),
        alignment,
        source == Source.NOTHING ? Source.DATA : source);
  }

  Bounds union(Bounds other) {
    int strictest = Math.max(alignment, other.alignment);
    if (source == other.source) {
      return new Bounds(
          Math.min(lower, other.lower), Math.max(upper, other.upper), strictest, source);
    }
    Bounds winner = source.compareTo(other.source) > 0 ? this : other;
    return new Bounds(winner.lower, winner.upper, strictest, winner.source);
  }

  /** Rounds the extent up as a C compiler would, unless the program chose it. */
  Bounds padded() {
    long padding = source == Source.DATA ? Math.floorMod(-extent(), alignment) : 0;
    return new Bounds(lower, Math.addExact(upper, padding), alignment, source);
  }
}
