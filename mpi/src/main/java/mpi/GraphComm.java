package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.topology.DistributedGraph;
import org.jbtl.mpi.internal.topology.Graph;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a graph, either known to all or distributed. */
public final class GraphComm extends Intracomm {
  GraphComm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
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

  @Override
  GraphComm sameKind(Communicator twin) {
    return new GraphComm(twin, inheritedPolicy());
  }

  /** Returns the graph that was given to {@link #createGraph}. */
  public GraphParms getDims() throws MPIException {
    Communicator c = current();
    try {
      return new GraphParms(graph(c));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns a rank's neighbours in a graph from {@link #createGraph}. */
  public int[] getNeighbors(int rank) throws MPIException {
    Communicator c = current();
    try {
      return graph(c).neighborsOf(rank);
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns this rank's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    Communicator c = current();
    try {
      return new DistGraphNeighbors(c.topology(DistributedGraph.class, "a distributed graph"));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns the rank that this process would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int map(int[] index, int[] edges) throws MPIException {
    Communicator c = current();
    try {
      return c.rank() < Graph.size(present(index, "index"), present(edges, "edges"), c.size())
          ? c.rank()
          : MPI.UNDEFINED;
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  private static Graph graph(Communicator c) {
    return c.topology(Graph.class, "a graph from createGraph");
  }
}
