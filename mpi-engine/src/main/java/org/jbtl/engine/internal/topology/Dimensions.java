package org.jbtl.engine.internal.topology;

import java.util.Arrays;
import org.jbtl.engine.ErrorClass;

/** Chooses the sides of a grid. */
public final class Dimensions {
  private Dimensions() {}

  /**
   * Replaces the zeros in {@code dims} so that the product is {@code nodes}. The new sides come in
   * falling order, each as small as the ones before it allow.
   */
  public static void fill(int nodes, int[] dims) {
    int rest = nodes;
    int open = 0;
    for (int dim : dims) {
      if (dim < 0 || (dim > 0 && rest % dim != 0)) {
        throw impossible(nodes, dims);
      }
      if (dim == 0) {
        open++;
      } else {
        rest /= dim;
      }
    }
    int[] sides = new int[open];
    if (nodes < 1 || !factor(rest, divisorsOf(rest), sides, 0, rest)) {
      throw impossible(nodes, dims);
    }
    for (int i = 0, next = 0; i < dims.length; i++) {
      if (dims[i] == 0) {
        dims[i] = sides[next++];
      }
    }
  }

  /** Fills {@code sides} from {@code index} with factors of {@code rest}, none above the limit. */
  private static boolean factor(int rest, int[] divisors, int[] sides, int index, int limit) {
    if (rest == 1) {
      Arrays.fill(sides, index, sides.length, 1);
      return true;
    }
    for (int side : divisors) {
      if (side <= limit
          && rest % side == 0
          && Math.pow(side, sides.length - index) >= rest
          && factor(rest / side, divisors, sides, index + 1, side)) {
        sides[index] = side;
        return true;
      }
    }
    return false;
  }

  private static int[] divisorsOf(int number) {
    int[] divisors = new int[2 * (int) Math.sqrt(number)];
    int count = 0;
    for (int small = 1; small <= number / small; small++) {
      if (number % small == 0) {
        divisors[count++] = small;
        if (small != number / small) {
          divisors[count++] = number / small;
        }
      }
    }
    Arrays.sort(divisors, 0, count);
    return Arrays.copyOf(divisors, count);
  }

  private static RuntimeException impossible(int nodes, int[] dims) {
    return ErrorClass.DIMS.error(
        "no grid of " + nodes + " ranks has the dimensions " + Arrays.toString(dims));
  }
}
