package mpi;

import org.jbtl.engine.Topologies;

/** This rank's edges in a distributed graph, in the order of their blocks. Immutable. */
public final class DistGraphNeighbors {
  private final Topologies.Edges graph;

  DistGraphNeighbors(Topologies.Edges graph) {
    this.graph = graph;
  }

  /** Returns the number of edges that lead here. */
  public int getInDegree() {
    return graph.sources().length;
  }

  /** Returns the number of edges that leave from here. */
  public int getOutDegree() {
    return graph.destinations().length;
  }

  /** Returns whether the graph was created with weights; if not, every edge weighs 1. */
  public boolean isWeighted() {
    return graph.weighted();
  }

  /** Returns the rank that incoming edge {@code i} comes from. */
  public int getSource(int i) {
    return graph.sources()[i];
  }

  /** Returns the weight of incoming edge {@code i}. */
  public int getSourceWeight(int i) {
    return graph.sourceWeights()[i];
  }

  /** Returns the rank that outgoing edge {@code i} leads to. */
  public int getDestination(int i) {
    return graph.destinations()[i];
  }

  /** Returns the weight of outgoing edge {@code i}. */
  public int getDestinationWeight(int i) {
    return graph.destinationWeights()[i];
  }
}
