package org.jbtl.engine.internal.topology;

import java.util.Arrays;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Team;
import org.jspecify.annotations.Nullable;

/** A graph of which each rank knows only its own edges. An edge without a weight weighs 1. */
public final class DistributedGraph implements Topology {
  // An edge travels as three numbers.
  private static final int FROM = 0;
  private static final int TO = 1;
  private static final int WEIGHT = 2;
  private static final int EDGE = 3;

  private final int[] sources;
  private final int[] sourceWeights;
  private final int[] destinations;
  private final int[] destinationWeights;
  private final boolean weighted;

  private DistributedGraph(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destinationWeights,
      boolean weighted) {
    this.sources = sources;
    this.sourceWeights = sourceWeights;
    this.destinations = destinations;
    this.destinationWeights = destinationWeights;
    this.weighted = weighted;
  }

  /** Creates the graph of a rank that names its own edges, among {@code size} ranks. */
  public static DistributedGraph adjacent(
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destinationWeights,
      int size) {
    return new DistributedGraph(
        ranks(sources, sources.length, size),
        weights(sourceWeights, sources.length),
        ranks(destinations, destinations.length, size),
        weights(destinationWeights, destinations.length),
        sourceWeights != null || destinationWeights != null);
  }

  /**
   * Creates the graph when any rank may name any edge; every rank of the team calls this. Both ends
   * of parallel edges see them in the same order.
   */
  public static DistributedGraph collect(
      Team team, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
    int size = team.size();
    int[] from = ranks(sources, sources.length, size);
    int count = countEdges(degrees, from.length);
    int[] to = ranks(destinations, count, size);
    int[] weight = weights(weights, count);
    int[] edges = new int[EDGE * count];
    for (int source = 0, edge = 0; source < from.length; source++) {
      for (int i = 0; i < degrees[source]; i++, edge++) {
        edges[EDGE * edge + FROM] = from[source];
        edges[EDGE * edge + TO] = to[edge];
        edges[EDGE * edge + WEIGHT] = weight[edge];
      }
    }
    int[] incoming = InternalCollectives.exchange(team, addressedTo(edges, TO, size));
    int[] outgoing = InternalCollectives.exchange(team, addressedTo(edges, FROM, size));
    return new DistributedGraph(
        column(incoming, FROM),
        column(incoming, WEIGHT),
        column(outgoing, TO),
        column(outgoing, WEIGHT),
        weights != null);
  }

  @Override
  public int[] sources() {
    return sources;
  }

  @Override
  public int[] destinations() {
    return destinations;
  }

  public int[] sourceWeights() {
    return sourceWeights;
  }

  public int[] destinationWeights() {
    return destinationWeights;
  }

  public boolean isWeighted() {
    return weighted;
  }

  /** Sorts edges by the rank at one of their ends. */
  private static int[][] addressedTo(int[] edges, int end, int size) {
    int[] filled = new int[size];
    for (int at = 0; at < edges.length; at += EDGE) {
      filled[edges[at + end]] += EDGE;
    }
    int[][] parcels = new int[size][];
    for (int rank = 0; rank < size; rank++) {
      parcels[rank] = new int[filled[rank]];
      filled[rank] = 0;
    }
    for (int at = 0; at < edges.length; at += EDGE) {
      int rank = edges[at + end];
      System.arraycopy(edges, at, parcels[rank], filled[rank], EDGE);
      filled[rank] += EDGE;
    }
    return parcels;
  }

  private static int[] column(int[] edges, int field) {
    int[] values = new int[edges.length / EDGE];
    for (int i = 0; i < values.length; i++) {
      values[i] = edges[EDGE * i + field];
    }
    return values;
  }

  private static int countEdges(int[] degrees, int sources) {
    long count = 0;
    for (int degree : notNegative(degrees, sources, "degree")) {
      count += degree;
    }
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  private static int[] ranks(int[] given, int count, int size) {
    int[] ranks = notNegative(given, count, "rank");
    for (int rank : ranks) {
      if (rank >= size) {
        throw ErrorClass.ARG.error("an edge names rank " + rank + ", but there are only " + size);
      }
    }
    return ranks;
  }

  private static int[] weights(int @Nullable [] given, int count) {
    if (given != null) {
      return notNegative(given, count, "weight");
    }
    int[] ones = new int[count];
    Arrays.fill(ones, 1);
    return ones;
  }

  private static int[] notNegative(int[] given, int count, String what) {
    if (given.length < count) {
      throw ErrorClass.ARG.error(
          "the graph needs " + count + " " + what + "s, but the array holds " + given.length);
    }
    for (int i = 0; i < count; i++) {
      if (given[i] < 0) {
        throw ErrorClass.ARG.error("a " + what + " in the graph is negative: " + given[i]);
      }
    }
    return Arrays.copyOf(given, count);
  }
}
