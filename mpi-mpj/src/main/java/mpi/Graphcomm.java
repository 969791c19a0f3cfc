package mpi;

import org.jbtl.engine.Communicator;
import org.jbtl.engine.Topologies;

/** A communicator whose ranks form a graph. */
public class Graphcomm extends Intracomm {
  Graphcomm(Communicator handle) {
    super(handle);
  }

  /** Returns the graph. */
  public GraphParms Get() {
    Topologies.GraphShape shape = handle().topologies().graphShape();
    GraphParms graph = new GraphParms();
    graph.index = shape.index();
    graph.edges = shape.edges();
    return graph;
  }

  /** Returns a rank's neighbours. */
  public int[] Neighbours(int rank) {
    return handle().topologies().neighborsOf(rank);
  }

  /** Returns the rank that this process would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) {
    return Numbers.indexFromEngine(handle().topologies().rankInGraph(index, edges));
  }

  @Override
  public int Topo_test() {
    return MPI.GRAPH;
  }

  @Override
  Comm sameKind(Communicator twin) {
    return new Graphcomm(twin);
  }
}
