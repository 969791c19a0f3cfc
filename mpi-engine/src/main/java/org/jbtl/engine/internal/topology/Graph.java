package org.jbtl.engine.internal.topology;

import java.util.Arrays;
import org.jbtl.engine.ErrorClass;

/** A graph of which every rank knows all edges. */
public final class Graph implements Topology {
  private final int[] index;
  private final int[] edges;
  private final int[] neighbors;

  /** Creates the graph as {@code rank} sees it, from arguments that {@link #size} has accepted. */
  public Graph(int[] index, int[] edges, int rank) {
    this.index = index.clone();
    this.edges = Arrays.copyOf(edges, index[index.length - 1]);
    neighbors = neighborsOf(rank);
  }

  /** Checks a graph's description, and returns the number of ranks that it needs. */
  public static int size(int[] index, int[] edges, int available) {
    if (index.length > available) {
      throw ErrorClass.ARG.error(
          "a graph of " + index.length + " nodes needs more than " + available + " ranks");
    }
    int end = 0;
    for (int node = 0; node < index.length; node++) {
      if (index[node] < end || index[node] > edges.length) {
        throw ErrorClass.ARG.error(
            "index[%d] is %d, but must lie from %d to %d, the number of edges"
                .formatted(node, index[node], end, edges.length));
      }
      end = index[node];
    }
    for (int edge = 0; edge < end; edge++) {
      if (edges[edge] < 0 || edges[edge] >= index.length) {
        throw ErrorClass.ARG.error(
            "edge " + edge + " leads to " + edges[edge] + " in a graph of " + index.length);
      }
    }
    return index.length;
  }

  public int[] index() {
    return index;
  }

  public int[] edges() {
    return edges;
  }

  /** Returns a new array of a node's neighbours. */
  public int[] neighborsOf(int node) {
    if (node < 0 || node >= index.length) {
      throw ErrorClass.RANK.error("rank " + node + " is not in a graph of " + index.length);
    }
    return Arrays.copyOfRange(edges, node == 0 ? 0 : index[node - 1], index[node]);
  }

  @Override
  public int[] sources() {
    return neighbors;
  }

  @Override
  public int[] destinations() {
    return neighbors;
  }
}
