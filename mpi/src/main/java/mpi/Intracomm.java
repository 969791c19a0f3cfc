package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import java.util.Arrays;
import java.util.Map;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jbtl.mpi.internal.topology.DistributedGraph;
import org.jbtl.mpi.internal.topology.Graph;
import org.jbtl.mpi.internal.topology.Grid;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group. Calls that create another are collective, and give a rank that
 * is left out one that {@link #isNull}. Topologies keep the ranks' order whatever {@code reorder}.
 */
@SuppressWarnings("DoNotCallSuggester") // programs that name the unsupported calls must compile
public class Intracomm extends DynamicProcessCalls {
  /** Creates a predefined communicator, for {@link Comm#bindPredefined}. */
  Intracomm(ErrorPolicy policy) {
    super(null, policy);
  }

  Intracomm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  @Override
  Intracomm sameKind(Communicator twin) {
    return new Intracomm(twin, inheritedPolicy());
  }

  /** Joins the ranks of each colour, ordered by key and then by rank; UNDEFINED joins none. */
  public final Intracomm split(int colour, int key) throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      return new Intracomm(Communicators.split(c, colour, key), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Joins the ranks of each host for {@link Comm#TYPE_SHARED}; UNDEFINED joins none. */
  public final Intracomm splitType(int splitType, int key, @Nullable Info info)
      throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
        throw ErrorClass.ARG.error("the split type is TYPE_SHARED or UNDEFINED, not " + splitType);
      }
      Map<String, String> hints = Info.hintsOf(info);
      int colour = splitType == TYPE_SHARED ? Communicators.hostColour(c) : MPI.UNDEFINED;
      return withHints(
          new Intracomm(Communicators.split(c, colour, key), inheritedPolicy()), hints);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Joins the processes of a group. Ranks may name different groups if these do not overlap. */
  public final Intracomm create(Group group) throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      return new Intracomm(
          Communicators.create(c, Group.processesOf(group), null), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Like {@link #create}, but only the members call it; the tag tells concurrent calls apart. */
  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    Communicator c = enter();
    try {
      return new Intracomm(
          Communicators.createAmong(c, Group.processesOf(group), tag), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Arranges the first ranks in a grid, with the last coordinate running fastest. */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      int size =
          Grid.size(present(dims, "dims"), present(periods, "periods"), c.size(), ErrorClass.ARG);
      Grid grid = c.rank() < size ? new Grid(dims, periods, c.rank()) : null;
      return new CartComm(
          Communicators.create(c, Arrays.copyOf(c.group(), size), grid), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /**
   * Arranges the first ranks in a graph that all of them know.
   *
   * @param index for each node, the number of edges that leave it and the nodes before it
   * @param edges the nodes' neighbours, one node after the other
   */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      int size = Graph.size(present(index, "index"), present(edges, "edges"), c.size());
      Graph graph = c.rank() < size ? new Graph(index, edges, c.rank()) : null;
      return new GraphComm(
          Communicators.create(c, Arrays.copyOf(c.group(), size), graph), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Creates a graph of which any rank names any edges: {@code degrees[i]} leave each source. */
  public final GraphComm createDistGraph(
      int[] sources,
      int[] degrees,
      int[] destinations,
      int @Nullable [] weights,
      @Nullable Info info,
      boolean reorder)
      throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      Map<String, String> hints = Info.hintsOf(info);
      return distributed(
          c,
          DistributedGraph.collect(
              c.team(),
              present(sources, "sources"),
              present(degrees, "degrees"),
              present(destinations, "destinations"),
              weights),
          hints);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Creates a graph without weights, of which any rank names any edges. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, @Nullable Info info, boolean reorder)
      throws MPIException {
    return createDistGraph(sources, degrees, destinations, null, info, reorder);
  }

  /** Creates a graph of which each rank names the edges that lead to it and from it. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destWeights,
      @Nullable Info info,
      boolean reorder)
      throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      return distributed(
          c,
          DistributedGraph.adjacent(
              present(sources, "sources"),
              sourceWeights,
              present(destinations, "destinations"),
              destWeights,
              c.size()),
          Info.hintsOf(info));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Creates a graph without weights, of which each rank names its own edges. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, @Nullable Info info, boolean reorder) throws MPIException {
    return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static String openPort() throws MPIException {
    throw unsupported("openPort");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static String openPort(Info info) throws MPIException {
    throw unsupported("openPort");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static void closePort(String name) throws MPIException {
    throw unsupported("closePort");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static void publishName(String service, String port) throws MPIException {
    throw unsupported("publishName");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static void publishName(String service, Info info, String port) throws MPIException {
    throw unsupported("publishName");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static void unpublishName(String service, String port) throws MPIException {
    throw unsupported("unpublishName");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static void unpublishName(String service, Info info, String port) throws MPIException {
    throw unsupported("unpublishName");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static String lookupName(String service) throws MPIException {
    throw unsupported("lookupName");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static String lookupName(String service, Info info) throws MPIException {
    throw unsupported("lookupName");
  }

  private GraphComm distributed(Communicator c, DistributedGraph graph, Map<String, String> hints) {
    return withHints(
        new GraphComm(Communicators.create(c, c.group(), graph), inheritedPolicy()), hints);
  }
}
