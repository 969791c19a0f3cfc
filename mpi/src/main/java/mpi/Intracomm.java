package mpi;

import static mpi.Datatype.typeOf;
import static org.jbtl.engine.Collectives.IN_PLACE;

import java.nio.Buffer;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jbtl.engine.Communicator;
import org.jbtl.engine.Hints;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group. Calls that create another are collective, and give a rank that
 * is left out one that {@link #isNull}. Topologies keep the ranks' order whatever {@code reorder}.
 */
public class Intracomm extends Comm {
  Intracomm(@Nullable Communicator handle) {
    super(handle);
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
  public Intracomm shrink() throws MPIException {
    return (Intracomm) super.shrink();
  }

  /** Joins the ranks of each colour, ordered by key and then by rank; UNDEFINED joins none. */
  public final Intracomm split(int colour, int key) throws MPIException {
    return new Intracomm(handle().split(colour, key));
  }

  /** Joins the ranks of each host for {@link Comm#TYPE_SHARED}; UNDEFINED joins none. */
  public final Intracomm splitType(int splitType, int key, @Nullable Info info)
      throws MPIException {
    return new Intracomm(handle().splitByType(splitType, key, Info.hintsOf(info)));
  }

  /** Joins the processes of a group. Ranks may name different groups if these do not overlap. */
  public final Intracomm create(Group group) throws MPIException {
    return new Intracomm(handle().create(Group.processesOf(group)));
  }

  /** Like {@link #create}, but only the members call it; the tag tells concurrent calls apart. */
  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    return new Intracomm(handle().createAmong(Group.processesOf(group), tag));
  }

  /** Arranges the first ranks in a grid, with the last coordinate running fastest. */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    return new CartComm(handle().topologies().createGrid(dims, periods));
  }

  /**
   * Arranges the first ranks in a graph that all of them know.
   *
   * @param index for each node, the number of edges that leave it and the nodes before it
   * @param edges the nodes' neighbours, one node after the other
   */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    return new GraphComm(handle().topologies().createGraph(index, edges));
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
    return new GraphComm(
        handle()
            .topologies()
            .createDistributed(sources, degrees, destinations, weights, Info.hintsOf(info)));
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
    return new GraphComm(
        handle()
            .topologies()
            .createAdjacent(sources, sourceWeights, destinations, destWeights, Info.hintsOf(info)));
  }

  /** Creates a graph without weights, of which each rank names its own edges. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, @Nullable Info info, boolean reorder) throws MPIException {
    return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
  }

  /**
   * Opens a port at which this process can {@link #accept}, and returns its name. The name holds a
   * secret.
   */
  public static String openPort() throws MPIException {
    return Library.engine().dynamic().openPort();
  }

  /** As {@link #openPort()}; no hint changes anything. */
  public static String openPort(Info info) throws MPIException {
    return openPort();
  }

  /** Closes a port of this process. Callers that wait there get {@link MPI#ERR_PORT}. */
  public static void closePort(String name) throws MPIException {
    Library.engine().dynamic().closePort(name);
  }

  /** Lets this job, and the user's other jobs, look a port up by a name, until Finalize. */
  public static void publishName(String service, String port) throws MPIException {
    Library.engine().dynamic().publish(service, port);
  }

  /** As {@link #publishName(String, String)}; no hint changes anything. */
  public static void publishName(String service, Info info, String port) throws MPIException {
    publishName(service, port);
  }

  /** Withdraws a name that this job has published; otherwise {@link MPI#ERR_SERVICE}. */
  public static void unpublishName(String service, String port) throws MPIException {
    Library.engine().dynamic().unpublish(service, port);
  }

  /** As {@link #unpublishName(String, String)}; no hint changes anything. */
  public static void unpublishName(String service, Info info, String port) throws MPIException {
    unpublishName(service, port);
  }

  /** Returns the port that is published under a name; otherwise {@link MPI#ERR_NAME}. */
  public static String lookupName(String service) throws MPIException {
    return Library.engine().dynamic().lookUp(service);
  }

  /** As {@link #lookupName(String)}; no hint changes anything. */
  public static String lookupName(String service, Info info) throws MPIException {
    return lookupName(service);
  }

  /**
   * Returns the root's serialisable object: itself there, and a copy elsewhere. Other ranks' values
   * are not looked at. Collective.
   */
  public final <T extends @Nullable Object> T bcastObject(T value, int root) throws MPIException {
    return handle().objectCollectives().broadcast(value, root);
  }

  /**
   * Returns a copy of this rank's element of the root's list, which has one for each rank.
   * Collective.
   */
  public final <T extends @Nullable Object> T scatterObjects(@Nullable List<T> values, int root)
      throws MPIException {
    return handle().objectCollectives().<T>scatter(values, root);
  }

  /**
   * Returns a new list with a copy of each rank's object at the root, and null elsewhere.
   * Collective.
   */
  public final <T extends @Nullable Object> @Nullable List<T> gatherObjects(T value, int root)
      throws MPIException {
    return handle().objectCollectives().gather(value, root);
  }

  /** As {@link #gatherObjects}, with the list on every rank. */
  public final <T extends @Nullable Object> List<T> allGatherObjects(T value) throws MPIException {
    return handle().objectCollectives().allGather(value);
  }

  /**
   * Combines all ranks' objects in rank order, and returns the result at the root and null
   * elsewhere. Collective.
   *
   * @param op an associative function, which gets copies and may change them
   */
  public final <T extends @Nullable Object> @Nullable T reduceObjects(
      T value, BinaryOperator<T> op, int root) throws MPIException {
    return handle().objectCollectives().reduce(value, op, root);
  }

  /** As {@link #reduceObjects}, with the result on every rank. */
  public final <T extends @Nullable Object> T allReduceObjects(T value, BinaryOperator<T> op)
      throws MPIException {
    return handle().objectCollectives().allReduce(value, op);
  }

  /** Gives each rank the combination of the items of all ranks up to and with its own. */
  public void scan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    handle().collectives().scan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
  public Request iScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .scan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScan(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .scan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Scans in place: the result replaces this rank's items. */
  public void scan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    handle().collectives().scan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #scan(Object, int, Datatype, Op)}. */
  public Request iScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .scan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iScan(@Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .scan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /**
   * Gives each rank the combination of the items of all ranks before it. Rank 0's {@code recvbuf}
   * is not looked at.
   */
  public void exScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .exclusiveScan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
  public Request iExScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .exclusiveScan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iExScan(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .exclusiveScan(sendbuf, 0, recvbuf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** Scans exclusively in place; rank 0 keeps its items. */
  public void exScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    handle()
        .collectives()
        .exclusiveScan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), null);
  }

  /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
  public Request iExScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .exclusiveScan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /** The form for buffers, which older class files link to. */
  public Request iExScan(@Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return handle()
        .collectives()
        .exclusiveScan(IN_PLACE, 0, buf, 0, count, typeOf(type), Op.handleOf(op), new Request());
  }

  /**
   * Starts {@code maxprocs} processes as a new job, and returns the intercommunicator with them.
   * Collective; the first four arguments matter only at the root. The command {@code java} is this
   * JVM's, and gets jbtl on its class path.
   *
   * @param info may give {@code wdir} and {@code host}
   * @param errcodes gets {@link MPI#SUCCESS} or {@link MPI#ERR_SPAWN} for each process
   */
  public Intercomm spawn(
      String command,
      String @Nullable [] argv,
      int maxprocs,
      Info info,
      int root,
      int @Nullable [] errcodes)
      throws MPIException {
    return new Intercomm(
        Library.engine()
            .dynamic()
            .spawn(
                handle(),
                new String[] {command},
                new @Nullable String[] @Nullable [] {argv},
                new int[] {maxprocs},
                new @Nullable Hints[] {Info.hintsOf(info)},
                root,
                errcodes));
  }

  /** As {@link #spawn}, for one job of several commands. */
  public Intercomm spawnMultiple(
      String[] commands,
      String[] @Nullable [] argv,
      int[] maxprocs,
      Info[] info,
      int root,
      int @Nullable [] errcodes)
      throws MPIException {
    @Nullable Hints[] hints = new Hints[info == null ? 0 : info.length];
    for (int i = 0; i < hints.length; i++) {
      hints[i] = Info.hintsOf(info[i]);
    }
    return new Intercomm(
        Library.engine()
            .dynamic()
            .spawn(handle(), commands, argv, maxprocs, hints, root, errcodes));
  }

  /**
   * Waits for a group to {@link #connect} to a port of the root's, and returns the
   * intercommunicator with it. Collective.
   */
  public Intercomm accept(String port, int root) throws MPIException {
    return new Intercomm(Library.engine().dynamic().accept(handle(), port, root));
  }

  /** As {@link #accept(String, int)}; no hint changes anything. */
  public Intercomm accept(String port, Info info, int root) throws MPIException {
    return accept(port, root);
  }

  /**
   * Waits for a port's owner to {@link #accept}, and returns the intercommunicator with its group.
   * Collective; the name matters only at the root.
   */
  public Intercomm connect(String port, int root) throws MPIException {
    return new Intercomm(Library.engine().dynamic().connect(handle(), port, root));
  }

  /** As {@link #connect(String, int)}; no hint changes anything. */
  public Intercomm connect(String port, Info info, int root) throws MPIException {
    return connect(port, root);
  }

  @Override
  Intracomm sameKind(Communicator twin) {
    return new Intracomm(twin);
  }
}
