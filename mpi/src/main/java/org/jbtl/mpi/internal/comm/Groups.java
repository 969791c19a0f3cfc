package org.jbtl.mpi.internal.comm;

import static org.jbtl.mpi.internal.MpiError.present;

import java.util.Arrays;
import org.jbtl.mpi.internal.ErrorClass;

/**
 * The algebra of groups. A group is an array of distinct process numbers, in rank order, that
 * nobody changes. Process numbers need not be dense, so processes can join a job late.
 */
public final class Groups {
  public static final int UNDEFINED = -32766;
  public static final int PROC_NULL = -2;

  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;

  private Groups() {}

  /** Returns the rank of {@code process} in {@code group}, or {@link #UNDEFINED}. */
  public static int rankOf(int[] group, int process) {
    for (int rank = 0; rank < group.length; rank++) {
      if (group[rank] == process) {
        return rank;
      }
    }
    return UNDEFINED;
  }

  /** Returns the ranks in {@code to} of the processes that have {@code ranks} in {@code from}. */
  public static int[] translate(int[] from, int[] ranks, int[] to) {
    Index index = new Index(to);
    int[] translated = new int[present(ranks, "ranks").length];
    for (int i = 0; i < ranks.length; i++) {
      translated[i] =
          ranks[i] == PROC_NULL ? PROC_NULL : index.rankOf(from[checkRank(from, ranks[i])]);
    }
    return translated;
  }

  /** Returns {@link #IDENT}, {@link #SIMILAR} or {@link #UNEQUAL}. */
  public static int compare(int[] first, int[] second) {
    if (Arrays.equals(first, second)) {
      return IDENT;
    }
    return first.length == second.length && contains(first, second) ? SIMILAR : UNEQUAL;
  }

  /** Returns whether every process of {@code part} is in {@code whole}. */
  public static boolean contains(int[] whole, int[] part) {
    return difference(part, whole).length == 0;
  }

  public static int[] union(int[] first, int[] second) {
    return concatenate(first, filter(second, first, false));
  }

  public static int[] concatenate(int[] first, int[] second) {
    int[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  public static int[] intersection(int[] first, int[] second) {
    return filter(first, second, true);
  }

  public static int[] difference(int[] first, int[] second) {
    return filter(first, second, false);
  }

  /** Returns the processes with the given distinct ranks, in that order. */
  public static int[] include(int[] group, int[] ranks) {
    boolean[] named = new boolean[group.length];
    int[] chosen = new int[present(ranks, "ranks").length];
    for (int i = 0; i < ranks.length; i++) {
      int rank = checkRank(group, ranks[i]);
      if (named[rank]) {
        throw ErrorClass.RANK.error("rank " + rank + " is named twice");
      }
      named[rank] = true;
      chosen[i] = group[rank];
    }
    return chosen;
  }

  public static int[] exclude(int[] group, int[] ranks) {
    return difference(group, include(group, ranks));
  }

  /** Returns the ranks that triples of first rank, last rank and stride stand for. */
  public static int[] expand(int[] group, int[][] ranges) {
    int[] ranks = new int[group.length];
    int count = 0;
    for (int[] range : present(ranges, "ranges")) {
      if (range == null || range.length < 3) {
        throw ErrorClass.ARG.error(
            "a range is a first rank, a last rank and a stride, not " + Arrays.toString(range));
      }
      long distance = (long) range[1] - checkRank(group, range[0]);
      int stride = range[2];
      if (stride == 0 || Long.signum(distance) * Integer.signum(stride) < 0) {
        throw ErrorClass.RANK.error("the range " + Arrays.toString(range) + " never ends");
      }
      for (long step = 0; step <= distance / stride; step++) {
        int rank = checkRank(group, (int) (range[0] + step * stride));
        if (count == ranks.length) {
          throw ErrorClass.RANK.error("the ranges name a rank twice");
        }
        ranks[count++] = rank;
      }
    }
    return Arrays.copyOf(ranks, count);
  }

  private static int[] filter(int[] group, int[] other, boolean inOther) {
    Index index = new Index(other);
    int[] kept = new int[group.length];
    int count = 0;
    for (int process : group) {
      if ((index.rankOf(process) != UNDEFINED) == inOther) {
        kept[count++] = process;
      }
    }
    return Arrays.copyOf(kept, count);
  }

  private static int checkRank(int[] group, int rank) {
    if (rank < 0 || rank >= group.length) {
      throw ErrorClass.RANK.error("rank " + rank + " is not in a group of " + group.length);
    }
    return rank;
  }

  /**
   * Finds ranks in logarithmic time: each entry is a process above its rank, and they are sorted.
   */
  private static final class Index {
    private final long[] entries;

    Index(int[] group) {
      entries = new long[group.length];
      for (int rank = 0; rank < group.length; rank++) {
        entries[rank] = (long) group[rank] << Integer.SIZE | rank;
      }
      Arrays.sort(entries);
    }

    int rankOf(int process) {
      int found = Arrays.binarySearch(entries, (long) process << Integer.SIZE);
      int at = found >= 0 ? found : -found - 1;
      boolean present = at < entries.length && entries[at] >> Integer.SIZE == process;
      return present ? (int) entries[at] : UNDEFINED;
    }
  }
}
