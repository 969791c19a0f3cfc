package org.jbtl.engine.internal.coll;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jbtl.engine.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * How a group's ranks lie on hosts. The lowest rank on each host leads it.
 *
 * @param neighbours the ranks on this rank's host, in order
 * @param place this rank's index among those
 * @param leaders the leader of each host, in order
 * @param scattered for each rank, the index of its host; null if every host's ranks follow each
 *     other
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
record Hosts(
    int[] neighbours,
    int place,
    int[] leaders,
    int @Nullable [] scattered,
    Doubling.Round[] leadersDoubling) {
  /** Returns null if there is one host, or one rank on each. */
  static @Nullable Hosts of(int[] names, int rank) {
    Map<Integer, Integer> indices = new HashMap<>();
    int[] hostOf = new int[names.length];
    int[] leaders = new int[names.length];
    int[] neighbours = new int[names.length];
    int count = 0;
    boolean consecutive = true;
    for (int member = 0; member < hostOf.length; member++) {
      if (indices.putIfAbsent(names[member], indices.size()) == null) {
        leaders[indices.size() - 1] = member;
      }
      hostOf[member] = Objects.requireNonNull(indices.get(names[member]));
      consecutive &= hostOf[member] == indices.size() - 1;
      if (names[member] == names[rank]) {
        neighbours[count++] = member;
      }
    }
    int hosts = indices.size();
    return hosts == 1 || hosts == hostOf.length
        ? null
        : new Hosts(
            Arrays.copyOf(neighbours, count),
            Arrays.binarySearch(neighbours, 0, count, rank),
            Arrays.copyOf(leaders, hosts),
            consecutive ? null : hostOf,
            Doubling.rounds(hostOf[rank], hosts));
  }

  /** Returns the index of a rank's host among the leaders. */
  int hostOf(int rank) {
    if (scattered != null) {
      return scattered[rank];
    }
    int found = Arrays.binarySearch(leaders, rank);
    return found >= 0 ? found : -found - 2;
  }

  void addressNeighbours(Schedule s) {
    s.address(neighbours, place);
  }

  /** Addresses the leaders and returns true, if this rank is one. */
  boolean addressLeaders(Schedule s) {
    if (place == 0) {
      s.address(leaders, hostOf(neighbours[0]));
    }
    return place == 0;
  }

  /** Returns whether a reduction may combine each host's operands first. */
  boolean suits(Reduction reduction) {
    return scattered == null || reduction.isCommutative();
  }
}
