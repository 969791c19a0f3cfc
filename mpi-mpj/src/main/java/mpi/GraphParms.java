package mpi;

/** A graph. It belongs to the caller. */
public class GraphParms {
  /** For each node, the number of edges that leave it and the nodes before it. */
  public int[] index = {};

  /** The nodes' neighbours, one node after the other. */
  public int[] edges = {};

  /** Creates an empty graph. */
  public GraphParms() {}
}
