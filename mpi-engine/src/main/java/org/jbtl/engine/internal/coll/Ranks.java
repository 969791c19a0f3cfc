package org.jbtl.engine.internal.coll;

/** Arithmetic on ranks that stand in a circle or in a binomial tree. */
final class Ranks {
  private Ranks() {}

  /** Returns the rank that is {@code distance}, from 0 to {@code size}, after {@code rank}. */
  static int ahead(int rank, int distance, int size) {
    int sum = rank + distance;
    return sum < size ? sum : sum - size;
  }

  /** Returns the rank that is {@code distance}, from 0 to {@code size}, before {@code rank}. */
  static int behind(int rank, int distance, int size) {
    int difference = rank - distance;
    return difference >= 0 ? difference : difference + size;
  }

  /**
   * Returns how many places the subtree at {@code place} has. They follow it without a gap, and its
   * children stand at the powers of two below that number.
   */
  static int subtree(int place, int size) {
    return place == 0 ? size : Math.min(Integer.lowestOneBit(place), size - place);
  }

  /** Returns rank number {@code index} among those other than {@code absent}. */
  static int skipping(int index, int absent) {
    return index < absent ? index : index + 1;
  }
}
