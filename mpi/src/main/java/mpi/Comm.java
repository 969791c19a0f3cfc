package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jbtl.mpi.internal.coll.Planner;
import org.jbtl.mpi.internal.coll.Reduce;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jbtl.mpi.internal.comm.Introduction;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Reduction;
import org.jbtl.mpi.internal.topology.DistributedGraph;
import org.jbtl.mpi.internal.topology.Graph;
import org.jbtl.mpi.internal.topology.Grid;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: some processes, and a space for their messages that is apart from all others.
 *
 * <p>A buffer argument is a primitive array, a {@link java.nio.Buffer} or a {@link
 * java.lang.foreign.MemorySegment}, addressed from index 0. It belongs to the call until that
 * returns or its request completes. Arrays of counts, displacements and types are read before the
 * call returns. An argument that the standard does not use on a rank is not looked at there.
 *
 * <p>All ranks make a communicator's collective calls in the same order. Under {@link
 * MPI#THREAD_MULTIPLE} any thread may make any call, but only one at a time a collective one.
 */
public class Comm extends ReductionCalls implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = 0;

  private Attributes attributes = new Attributes(Attributes.Kind.COMM);
  private Map<String, String> hints = new LinkedHashMap<>();
  private @Nullable Request duplication;

  Comm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Gives the predefined handles their meaning; {@code finalizing} serves Finalize alone. */
  static void bindPredefined(Engine engine, Comm world, Comm self, Comm finalizing) {
    int[] everyone = new int[engine.btl().size()];
    for (int rank = 0; rank < everyone.length; rank++) {
      everyone[rank] = rank;
    }
    int me = engine.process();
    Planner planner = new Planner(engine);
    world.communicator = new Communicator(engine, planner, Engine.WORLD_CONTEXT, me, everyone);
    world.communicator.setName("MPI_COMM_WORLD");
    self.communicator = new Communicator(engine, planner, Engine.SELF_CONTEXT, 0, new int[] {me});
    self.communicator.setName("MPI_COMM_SELF");
    finalizing.communicator =
        new Communicator(engine, planner, Engine.FINALIZE_CONTEXT, me, everyone);
    finalizing.communicator.setName("the ranks in MPI.Finalize");
  }

  /** Returns the number of ranks; on an intercommunicator, in the local group. */
  public final int getSize() throws MPIException {
    return current().size();
  }

  /** Returns this process's rank. */
  public final int getRank() throws MPIException {
    return current().rank();
  }

  /** Returns the group; on an intercommunicator, the local one. */
  public final Group getGroup() throws MPIException {
    return new Group(current().group());
  }

  /** Returns whether this is an intercommunicator. */
  public final boolean isInter() throws MPIException {
    return current().isInter();
  }

  /** Returns whether this is the null communicator, as it is once freed. */
  public final boolean isNull() {
    return communicator == null;
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or UNDEFINED. */
  public final int getTopology() throws MPIException {
    Communicator c = current();
    try {
      return switch (c.topologyOrNull()) {
        case null -> MPI.UNDEFINED;
        case Grid _ -> MPI.CART;
        case Graph _ -> MPI.GRAPH;
        case DistributedGraph _ -> MPI.DIST_GRAPH;
      };
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /**
   * Returns {@link MPI#IDENT} for the same communicator, {@link MPI#CONGRUENT} for the same ranks
   * in the same order, {@link MPI#SIMILAR} for another order, and otherwise {@link MPI#UNEQUAL}.
   */
  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    Library.check();
    try {
      return living(comm1).compareWith(living(comm2));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns a communicator with the same ranks, topology, attributes and hints. Collective. */
  public Comm dup() throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      return inherit(Communicators.duplicate(c), hints);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Like {@link #dup}, but with other hints. */
  public Comm dupWithInfo(Info info) throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      Map<String, String> newHints = Info.hintsOf(info);
      return inherit(Communicators.duplicate(c), newHints);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Starts {@link #dup}. The result can communicate once its {@link #getRequest} is complete. */
  public Comm iDup() throws MPIException {
    Communicator c = enter();
    try {
      Communicators.Pending pending = Communicators.startDuplicate(c);
      Comm twin = inherit(pending.communicator(), hints);
      twin.duplication = request(pending.completion());
      return twin;
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns the request of the {@link #iDup} that made this communicator, or null if none did. */
  public final @Nullable Request getRequest() {
    return duplication;
  }

  /** Like {@link #dup}, but fails with an unchecked exception. */
  @Override
  public Comm clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /**
   * Joins two groups in an intercommunicator; collective over both. This communicator, {@code
   * remoteLeader} and {@code tag} matter only at the two leaders.
   *
   * @param localComm the communicator of this process's group
   * @param localLeader the rank in {@code localComm} of this group's leader
   * @param remoteLeader the rank in this communicator of the other group's leader
   */
  public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    Library.check();
    if (localComm == null) {
      throw raise(nullCommunicator());
    }
    Communicator local = localComm.enterCall(Collective.CONSTRUCT);
    try {
      return new Intercomm(
          Introduction.connect(local, localLeader, communicator, remoteLeader, tag),
          localComm.inheritedPolicy());
    } catch (RuntimeException e) {
      throw localComm.raise(e);
    } finally {
      localComm.leaveCall(local);
    }
  }

  /** Makes this the null communicator. Operations that are using it finish normally. */
  @Override
  public final void free() throws MPIException {
    Communicator c = enter();
    try {
      checkNotPredefined();
      c.free();
      communicator = null;
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Waits until all ranks have called it, and frees the communicator. */
  public final void disconnect() throws MPIException {
    Communicator c = enterCall(Collective.DISCONNECT);
    try {
      checkNotPredefined();
      Collectives.barrier(c.team());
      c.free();
      communicator = null;
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Ends every process of the job, with {@code errorcode} as its exit status. */
  public final void abort(int errorcode) throws MPIException {
    Library.check();
    Library.abort(errorcode, "the program called abort with error code " + errorcode);
  }

  /** Sets what happens when a call fails. New communicators take over their parent's handler. */
  public final void setErrhandler(Errhandler errhandler) throws MPIException {
    enter();
    try {
      policy.set(errhandler);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns the error handler. */
  public final Errhandler getErrhandler() throws MPIException {
    current();
    try {
      return policy.handler();
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Ends the job if the error handler is fatal, and otherwise returns. */
  public void callErrhandler(int errorCode) throws MPIException {
    enter();
    try {
      policy.call(errorCode);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Sets this process's name for the communicator, cut to fit {@link MPI#MAX_OBJECT_NAME}. */
  public final void setName(String name) throws MPIException {
    Communicator c = enter();
    try {
      c.setName(
          present(name, "name")
              .substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1))
              .stripTrailing());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns the name, which is empty until one is set. */
  public final String getName() throws MPIException {
    return current().name();
  }

  /** Adds hints. They are kept for {@link #getInfo}; none changes what the library does. */
  public final void setInfo(Info info) throws MPIException {
    enter();
    try {
      if (info == null || info.isNull()) {
        throw ErrorClass.INFO.error("the info object is null or has been freed");
      }
      hints.putAll(Info.hintsOf(info));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns a new object with the communicator's hints. */
  public final Info getInfo() throws MPIException {
    enter();
    try {
      return Info.of(hints);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns a new key for attributes of communicators. */
  public static int createKeyval() throws MPIException {
    Library.check();
    return Attributes.createKeyval(Attributes.Kind.COMM);
  }

  /** Frees a key. Attributes that were set with it can still be read and deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.check();
    try {
      Attributes.freeKeyval(Attributes.Kind.COMM, keyval);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Stores a copy of a serialisable value, which {@link #dup} passes on. */
  public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
    enter();
    try {
      attributes.set(keyval, value);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns a copy of an attribute, or null. The predefined ones are on every communicator. */
  public final @Nullable Object getAttr(int keyval) throws MPIException {
    Communicator c = current();
    try {
      Object predefined = predefinedAttribute(keyval, c.engine());
      return predefined != null ? predefined : attributes.get(keyval);
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Removes an attribute, if it is set. */
  public final void deleteAttr(int keyval) throws MPIException {
    enter();
    try {
      attributes.delete(keyval);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Computes {@code inOutBuf = inBuf op inOutBuf}, element by element, without communicating. */
  public static void reduceLocal(
      @Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
      throws MPIException {
    Comm world = MPI.COMM_WORLD;
    Schedule s = world.enter().team().localSchedule(Collective.REDUCE_LOCAL);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      s.sent.one(inBuf, count, map);
      s.received.one(inOutBuf, count, map);
      Reduce.planLocal(s, reduction);
      s.run();
    } catch (RuntimeException e) {
      throw world.abandon(s, e);
    } finally {
      world.leave();
    }
  }

  /** Returns an object of this class for a duplicate. */
  Comm sameKind(Communicator twin) {
    return new Comm(twin, inheritedPolicy());
  }

  final ErrorPolicy inheritedPolicy() {
    return new ErrorPolicy(policy.handler());
  }

  /** Gives a new communicator the hints that it was created with. */
  static <C extends Comm> C withHints(C created, Map<String, String> hints) {
    ((Comm) created).hints = new LinkedHashMap<>(hints);
    return created;
  }

  private Comm inherit(Communicator duplicate, Map<String, String> newHints) {
    Comm twin = sameKind(duplicate);
    twin.attributes = attributes.copy();
    return withHints(twin, newHints);
  }

  private void checkNotPredefined() {
    if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
      throw ErrorClass.COMM.error("a predefined communicator cannot be freed");
    }
  }

  private static @Nullable Object predefinedAttribute(int keyval, Engine engine) {
    if (keyval == MPI.WTIME_IS_GLOBAL) {
      return false;
    }
    return switch (keyval) {
      case MPI.TAG_UB -> Integer.MAX_VALUE;
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      case MPI.APPNUM -> engine.btl().job().applicationOf(engine.process());
      case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
      case MPI.UNIVERSE_SIZE -> engine.btl().size();
      default -> null;
    };
  }

  private static Communicator living(@Nullable Comm comm) {
    Communicator communicator = comm == null ? null : comm.communicator;
    if (communicator == null) {
      throw nullCommunicator();
    }
    return communicator;
  }
}
