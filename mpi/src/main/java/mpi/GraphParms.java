package mpi;

import org.jbtl.engine.Topologies;

/** A graph topology, as {@link Intracomm#createGraph} takes it. Immutable. */
public final class GraphParms {
  private final Topologies.GraphShape graph;

  GraphParms(Topologies.GraphShape graph) {
    this.graph = graph;
  }

  /** Returns the number of nodes. */
  public int getIndexCount() {
    return graph.index().length;
  }

  /** Returns the number of edges that leave nodes 0 to {@code i}. */
  public int getIndex(int i) {
    return graph.index()[i];
  }

  /** Returns the number of edges. */
  public int getEdgeCount() {
    return graph.edges().length;
  }

  /** Returns the node that edge {@code i} leads to. */
  public int getEdge(int i) {
    return graph.edges()[i];
  }
}
