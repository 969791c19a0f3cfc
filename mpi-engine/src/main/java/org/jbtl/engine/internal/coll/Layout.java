package org.jbtl.engine.internal.coll;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A copy of where the blocks of one side of a cached call lie. Both arrays may be null. */
public final class Layout {
  private static final int MOST_BLOCKS = 4096;
  private static final int DIGEST_MASK = 0xFF;

  private long offset;
  private int @Nullable [] counts;
  private int @Nullable [] displacements;

  Layout() {}

  /** Returns a small number that tells most arrays of counts apart. */
  public static int digest(int @Nullable [] counts) {
    return counts == null || counts.length == 0
        ? 0
        : (31 * counts[0] + counts[counts.length - 1]) & DIGEST_MASK;
  }

  boolean is(long someOffset, int @Nullable [] someCounts, int @Nullable [] someDisplacements) {
    return (someOffset == offset || counts == null)
        && Arrays.equals(someCounts, counts)
        && Arrays.equals(someDisplacements, displacements);
  }

  /** Returns false if the arrays are too long to be worth comparing. */
  boolean remember(long newOffset, int @Nullable [] newCounts, int @Nullable [] newDisplacements) {
    if (isLong(newCounts) || isLong(newDisplacements)) {
      return false;
    }
    offset = newOffset;
    counts = copy(newCounts, counts);
    displacements = copy(newDisplacements, displacements);
    return true;
  }

  private static boolean isLong(int @Nullable [] array) {
    return array != null && array.length > MOST_BLOCKS;
  }

  private static int @Nullable [] copy(int @Nullable [] from, int @Nullable [] spare) {
    if (from == null) {
      return null;
    }
    int[] to = spare != null && spare.length == from.length ? spare : new int[from.length];
    System.arraycopy(from, 0, to, 0, from.length);
    return to;
  }
}
