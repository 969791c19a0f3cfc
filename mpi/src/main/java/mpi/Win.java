package mpi;

import static mpi.Datatype.typeOf;

import java.nio.Buffer;
import org.jbtl.engine.AttributeKeys;
import org.jbtl.engine.Buffers;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.ErrorPolicy;
import org.jbtl.engine.Window;
import org.jbtl.engine.Window.Flavor;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator open to each other's puts, gets and accumulates. The
 * window keeps its memory alive until it is freed. Sizes and displacement units count elements of
 * the buffer's type.
 *
 * <p>A rank on the same host reaches memory from {@code MPI.new*Buffer} with no help from its
 * owner, which is the quickest way.
 */
public final class Win implements Freeable {
  private final Window window;

  /** No window. */
  public static final int WIN_NULL = 0;

  /** An allocated window. */
  public static final int FLAVOR_PRIVATE = 0;

  /** An allocated window among ranks that share a host. */
  public static final int FLAVOR_SHARED = 1;

  /** Opens {@code size} elements of {@code base}. Every rank of {@code comm} calls it. */
  public Win(@Nullable Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm)
      throws MPIException {
    this((Object) base, size, dispUnit, info, comm);
  }

  /** As {@link #Win(Buffer, int, int, Info, Comm)}, for any kind of buffer. */
  public Win(@Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm)
      throws MPIException {
    window = open(comm, Flavor.GIVEN, base, size, dispUnit, info);
  }

  /** Makes a window whose memory is {@code base} if that has {@code size} elements, or else new. */
  public Win(
      int size, int dispUnit, @Nullable Info info, Comm comm, @Nullable Buffer base, int flavor)
      throws MPIException {
    boolean known = flavor == FLAVOR_PRIVATE || flavor == FLAVOR_SHARED;
    window = open(comm, known ? Flavor.ALLOCATED : null, base, size, dispUnit, info);
  }

  /**
   * Makes a window with no memory, to which ranks {@link #attach} some. Displacements are bytes.
   */
  public Win(@Nullable Info info, Comm comm) throws MPIException {
    window = open(comm, Flavor.DYNAMIC, null, 0, 1, info);
  }

  /**
   * Opens {@code size} elements of {@code base} in a dynamic window; see {@link #getDisplacement}.
   */
  public void attach(Buffer base, int size) throws MPIException {
    attach((Object) base, size);
  }

  /** As {@link #attach(Buffer, int)}, for any kind of buffer. */
  public void attach(Object base, int size) throws MPIException {
    window().attach(base, (long) size * Buffers.elementBytes(base));
  }

  /** Closes memory that {@link #attach} opened. */
  public void detach(Buffer base) throws MPIException {
    detach((Object) base);
  }

  /** As {@link #detach(Buffer)}, for any kind of buffer. */
  public void detach(Object base) throws MPIException {
    window().detach(base);
  }

  /** Returns the displacement by which peers reach attached memory; the first attached has 0. */
  public int getDisplacement(Object base) throws MPIException {
    return Math.toIntExact(window().displacementOf(base));
  }

  /** Completes all ranks' accesses, and opens the next epoch. Every rank calls it. */
  public void fence(int assertion) throws MPIException {
    window().fence(assertion);
  }

  /** Opens this rank's memory to {@code group}, until {@link #waitFor} or {@link #test}. */
  public void post(Group group, int assertion) throws MPIException {
    window().post(Group.processesOf(group), assertion);
  }

  /** Begins to access the ranks of {@code group}, each of which posts. */
  public void start(Group group, int assertion) throws MPIException {
    window().start(Group.processesOf(group), assertion);
  }

  /** Completes the accesses since {@link #start}. */
  public void complete() throws MPIException {
    window().complete();
  }

  /** Waits until every rank that was posted to has completed. */
  public void waitFor() throws MPIException {
    window().endExposure(true);
  }

  /** As {@link #waitFor}, but returns false rather than wait. */
  public boolean test() throws MPIException {
    return window().endExposure(false);
  }

  /** Waits for a rank's lock, {@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}. */
  public void lock(int lockType, int rank, int assertion) throws MPIException {
    window().lock(lockType, rank, assertion);
  }

  /** Completes the accesses to a rank, and releases its lock. */
  public void unlock(int rank) throws MPIException {
    window().unlock(rank);
  }

  /** Takes a shared lock on every rank. */
  public void lockAll(int assertion) throws MPIException {
    window().lockAll(assertion);
  }

  /** Completes all accesses, and releases what {@link #lockAll} took. */
  public void unlockAll() throws MPIException {
    window().unlockAll();
  }

  /** Completes the accesses to a locked rank. */
  public void flush(int targetRank) throws MPIException {
    window().flush(targetRank, true);
  }

  /** Completes the accesses to all locked ranks. */
  public void flushAll() throws MPIException {
    window().flushAll(true);
  }

  /** Makes the buffers of accesses to a locked rank reusable. */
  public void flushLocal(int targetRank) throws MPIException {
    window().flush(targetRank, false);
  }

  /** As {@link #flushLocal}, for all locked ranks. */
  public void flushLocalAll() throws MPIException {
    window().flushAll(false);
  }

  /** Orders this rank's own loads and stores against peers' accesses. */
  public void sync() throws MPIException {
    window().sync();
  }

  /** Waits until every rank has called it, and closes the memory. */
  @Override
  public void free() throws MPIException {
    window().free();
  }

  /** Returns the window's ranks. */
  public Group getGroup() throws MPIException {
    return new Group(window().group());
  }

  /** Returns a copy of the hints. */
  public Info getInfo() throws MPIException {
    return new Info(window().hints());
  }

  /** Adds hints. They are kept, and change nothing. */
  public void setInfo(Info info) throws MPIException {
    window().addHints(Info.hintsOf(info));
  }

  /** Returns the name, at first empty. */
  public String getName() throws MPIException {
    return window().name();
  }

  /** Sets the name that reports use, cut to {@link MPI#MAX_OBJECT_NAME} less one. */
  public void setName(String name) throws MPIException {
    window().setName(name);
  }

  /** Returns what happens when a call on this window fails. */
  public Errhandler getErrhandler() throws MPIException {
    return Errhandler.of(window().policy());
  }

  /** Sets what happens when a call on this window fails. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    window().policy().set(Errhandler.handlerOf(errhandler));
  }

  /** Acts as if a call had failed, except that {@code ERRORS_RETURN} throws nothing. */
  public void callErrhandler(int errorCode) throws MPIException {
    window().policy().call(errorCode);
  }

  /** Returns a new key for windows' attributes. */
  public static int createKeyval() throws MPIException {
    return Library.engine().attributeKeys().create(AttributeKeys.Kind.WIN);
  }

  /** Releases a key. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.freeKey(AttributeKeys.Kind.WIN, keyval);
  }

  /**
   * Returns an attribute, or null if it is not set. {@link MPI#WIN_SIZE} and {@link
   * MPI#WIN_DISP_UNIT} are {@code Integer}s that count bytes, and {@link MPI#WIN_BASE} is a {@code
   * Long}: the address, or 0 for heap memory.
   */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    return window().attribute(keyval);
  }

  /** Sets an attribute to a copy of a serialisable object. */
  public void setAttr(int keyval, Object value) throws MPIException {
    window().setAttribute(keyval, value);
  }

  /** Removes an attribute. */
  public void deleteAttr(int keyval) throws MPIException {
    window().deleteAttribute(keyval);
  }

  /**
   * Starts to write to a rank's memory. {@code origin} is in use until the epoch ends or a flush.
   */
  public void put(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    put((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public void put(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    window()
        .put(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            null);
  }

  /** As {@code put}, with a request that completes when {@code origin} may be reused. */
  public Request rPut(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rPut(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public Request rPut(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return window()
        .put(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            new Request());
  }

  /** Starts to read a rank's memory. The data is there when the epoch ends, or after a flush. */
  public void get(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    get((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public void get(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    window()
        .get(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            null);
  }

  /** As {@code get}, with a request that completes when the data is there. */
  public Request rGet(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return rGet(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /** The same, for any kind of buffer. */
  public Request rGet(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return window()
        .get(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            new Request());
  }

  /** Combines data into a rank's memory with a predefined operation, atomically. */
  public void accumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    accumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** The same, for any kind of buffer. */
  public void accumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    window()
        .accumulate(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            Op.handleOf(op),
            null);
  }

  /** As {@code accumulate}, with a request. */
  public Request rAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rAccumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  /** The same, for any kind of buffer. */
  public Request rAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return window()
        .accumulate(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            Op.handleOf(op),
            new Request());
  }

  /** As {@code accumulate}, and fetches what was there. {@link MPI#NO_OP} ignores the origin. */
  public void getAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      @Nullable Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    getAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        (Object) resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** The same, for any kind of buffer. */
  public void getAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      @Nullable Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    window()
        .getAccumulate(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            resultAddr,
            0,
            resultCount,
            typeOf(resultType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            Op.handleOf(op),
            null);
  }

  /** As {@code getAccumulate}, with a request. */
  public Request rGetAccumulate(
      @Nullable Buffer origin,
      int orgCount,
      Datatype orgType,
      @Nullable Buffer resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return rGetAccumulate(
        (Object) origin,
        orgCount,
        orgType,
        (Object) resultAddr,
        resultCount,
        resultType,
        targetRank,
        targetDisp,
        targetCount,
        targetType,
        op);
  }

  /** The same, for any kind of buffer. */
  public Request rGetAccumulate(
      @Nullable Object origin,
      int orgCount,
      Datatype orgType,
      @Nullable Object resultAddr,
      int resultCount,
      Datatype resultType,
      int targetRank,
      int targetDisp,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return window()
        .getAccumulate(
            origin,
            0,
            orgCount,
            typeOf(orgType),
            resultAddr,
            0,
            resultCount,
            typeOf(resultType),
            targetRank,
            targetDisp,
            targetCount,
            typeOf(targetType),
            Op.handleOf(op),
            new Request());
  }

  /** As {@code getAccumulate}, for one element. */
  public void fetchAndOp(
      @Nullable Buffer origin,
      @Nullable Buffer resultAddr,
      Datatype dataType,
      int targetRank,
      int targetDisp,
      Op op)
      throws MPIException {
    fetchAndOp((Object) origin, (Object) resultAddr, dataType, targetRank, targetDisp, op);
  }

  /** The same, for any kind of buffer. */
  public void fetchAndOp(
      @Nullable Object origin,
      @Nullable Object resultAddr,
      Datatype dataType,
      int targetRank,
      int targetDisp,
      Op op)
      throws MPIException {
    getAccumulate(
        origin, 1, dataType, resultAddr, 1, dataType, targetRank, targetDisp, 1, dataType, op);
  }

  /**
   * Stores one element if the target's equals {@code compareAddr}'s, and fetches what was there.
   */
  public void compareAndSwap(
      @Nullable Buffer origin,
      @Nullable Buffer compareAddr,
      @Nullable Buffer resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    compareAndSwap(
        (Object) origin,
        (Object) compareAddr,
        (Object) resultAddr,
        targetType,
        targetRank,
        targetDisp);
  }

  /** The same, for any kind of buffer. */
  public void compareAndSwap(
      @Nullable Object origin,
      @Nullable Object compareAddr,
      @Nullable Object resultAddr,
      Datatype targetType,
      int targetRank,
      int targetDisp)
      throws MPIException {
    window()
        .compareAndSwap(
            origin, 0, compareAddr, 0, resultAddr, 0, typeOf(targetType), targetRank, targetDisp);
  }

  private static Window open(
      Comm comm,
      @Nullable Flavor flavor,
      @Nullable Object base,
      int size,
      int dispUnit,
      @Nullable Info info)
      throws MPIException {
    long element = Buffers.elementBytes(base);
    return Window.create(
        Comm.handleOf(comm), flavor, base, size * element, dispUnit * element, Info.hintsOf(info));
  }

  private Window window() throws MPIException {
    ErrorPolicy local = Library.local();
    if (window.isFreed()) {
      throw local.raise(ErrorClass.WIN.error("the window has been freed"));
    }
    return window;
  }
}
