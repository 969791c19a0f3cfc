package mpi;

import org.jbtl.engine.Communicator;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a graph, either known to all or distributed. */
public final class GraphComm extends Intracomm {
  GraphComm(@Nullable Communicator handle) {
    super(handle);
  }

  @Override
  public GraphComm dup() throws MPIException {
    return (GraphComm) super.dup();
  }

  @Override
  public GraphComm iDup() throws MPIException {
    return (GraphComm) super.iDup();
  }

  @Override
  public GraphComm dupWithInfo(Info info) throws MPIException {
    return (GraphComm) super.dupWithInfo(info);
  }

  @Override
  public GraphComm clone() {
    return (GraphComm) super.clone();
  }

  /** Returns the graph that was given to {@link #createGraph}. */
  public GraphParms getDims() throws MPIException {
    return new GraphParms(handle().topologies().graphShape());
  }

  /** Returns a rank's neighbours in a graph from {@link #createGraph}. */
  public int[] getNeighbors(int rank) throws MPIException {
    return handle().topologies().neighborsOf(rank);
  }

  /** Returns this rank's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    return new DistGraphNeighbors(handle().topologies().edges());
  }

  /** Returns the rank that this process would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int map(int[] index, int[] edges) throws MPIException {
    return handle().topologies().rankInGraph(index, edges);
  }

  @Override
  GraphComm sameKind(Communicator twin) {
    return new GraphComm(twin);
  }
}
