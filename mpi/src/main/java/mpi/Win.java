package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.rma.Exposed;
import org.jbtl.mpi.internal.rma.Window;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator open to each other's puts, gets and accumulates. The
 * window keeps its memory alive until it is freed. Sizes and displacement units count elements of
 * the buffer's type.
 *
 * <p>A rank on the same host reaches memory from {@code MPI.new*Buffer} with no help from its
 * owner. In other cases an access may have to wait until the owner makes some MPI call.
 */
public final class Win extends WindowAccessCalls implements Freeable {
  /** No window. */
  public static final int WIN_NULL = 0;

  /** An allocated window. */
  public static final int FLAVOR_PRIVATE = 0;

  /** An allocated window among ranks that share a host. */
  public static final int FLAVOR_SHARED = 1;

  private final Attributes attributes = new Attributes(Attributes.Kind.WIN);
  private final Map<String, String> hints = new LinkedHashMap<>();
  private @Nullable Exposed exposed;
  private long unitBytes = 1;
  private String name = "";

  /** Opens {@code size} elements of {@code base}. Every rank of {@code comm} calls it. */
  public Win(@Nullable Buffer base, int size, int dispUnit, @Nullable Info info, Comm comm)
      throws MPIException {
    this((Object) base, size, dispUnit, info, comm);
  }

  /** As {@link #Win(Buffer, int, int, Info, Comm)}, for any kind of buffer. */
  public Win(@Nullable Object base, int size, int dispUnit, @Nullable Info info, Comm comm)
      throws MPIException {
    open(comm, info, () -> describe(base, size, dispUnit, false));
  }

  /** Makes a window whose memory is {@code base} if that has {@code size} elements, or else new. */
  public Win(
      int size, int dispUnit, @Nullable Info info, Comm comm, @Nullable Buffer base, int flavor)
      throws MPIException {
    open(
        comm,
        info,
        () -> {
          if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
            throw ErrorClass.ARG.error("there is no window flavor " + flavor);
          }
          describe(base, size, dispUnit, true);
        });
  }

  /**
   * Makes a window with no memory, to which ranks {@link #attach} some. Displacements are bytes.
   */
  public Win(@Nullable Info info, Comm comm) throws MPIException {
    open(comm, info, () -> {});
  }

  /**
   * Opens {@code size} elements of {@code base} in a dynamic window; see {@link #getDisplacement}.
   */
  public void attach(Buffer base, int size) throws MPIException {
    attach((Object) base, size);
  }

  /** As {@link #attach(Buffer, int)}, for any kind of buffer. */
  public void attach(Object base, int size) throws MPIException {
    run(open -> open.attach(firstElements(present(base, "base"), size)));
  }

  /** Closes memory that {@link #attach} opened. */
  public void detach(Buffer base) throws MPIException {
    detach((Object) base);
  }

  /** As {@link #detach(Buffer)}, for any kind of buffer. */
  public void detach(Object base) throws MPIException {
    run(open -> open.detach(viewOf(base)));
  }

  /** Returns the displacement by which peers reach attached memory; the first attached has 0. */
  public int getDisplacement(Object base) throws MPIException {
    return ask(open -> Math.toIntExact(open.displacementOf(viewOf(base))));
  }

  /** Completes all ranks' accesses, and opens the next epoch. Every rank calls it. */
  public void fence(int assertion) throws MPIException {
    run(open -> open.epochs().fence(assertion));
  }

  /** Opens this rank's memory to {@code group}, until {@link #waitFor} or {@link #test}. */
  public void post(Group group, int assertion) throws MPIException {
    run(open -> open.epochs().post(Group.processesOf(group), assertion));
  }

  /** Begins to access the ranks of {@code group}, each of which posts. */
  public void start(Group group, int assertion) throws MPIException {
    run(open -> open.epochs().start(Group.processesOf(group), assertion));
  }

  /** Completes the accesses since {@link #start}. */
  public void complete() throws MPIException {
    run(open -> open.epochs().complete());
  }

  /** Waits until every rank that was posted to has completed. */
  public void waitFor() throws MPIException {
    run(open -> open.epochs().endExposure(true));
  }

  /** As {@link #waitFor}, but returns false rather than wait. */
  public boolean test() throws MPIException {
    return ask(open -> open.epochs().endExposure(false));
  }

  /** Waits for a rank's lock, {@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}. */
  public void lock(int lockType, int rank, int assertion) throws MPIException {
    run(
        open -> {
          if (lockType != MPI.LOCK_SHARED && lockType != MPI.LOCK_EXCLUSIVE) {
            throw ErrorClass.LOCKTYPE.error("there is no lock type " + lockType);
          }
          if (rank != MPI.PROC_NULL) {
            open.epochs().lock(rank, lockType == MPI.LOCK_EXCLUSIVE, assertion);
          }
        });
  }

  /** Completes the accesses to a rank, and releases its lock. */
  public void unlock(int rank) throws MPIException {
    if (rank != MPI.PROC_NULL) {
      run(open -> open.epochs().unlock(rank));
    }
  }

  /** Takes a shared lock on every rank. */
  public void lockAll(int assertion) throws MPIException {
    run(open -> open.epochs().lockAll(assertion));
  }

  /** Completes all accesses, and releases what {@link #lockAll} took. */
  public void unlockAll() throws MPIException {
    run(open -> open.epochs().unlockAll());
  }

  /** Completes the accesses to a locked rank. */
  public void flush(int targetRank) throws MPIException {
    if (targetRank != MPI.PROC_NULL) {
      run(open -> open.epochs().flush(targetRank));
    }
  }

  /** Completes the accesses to all locked ranks. */
  public void flushAll() throws MPIException {
    run(open -> open.epochs().flushAll());
  }

  /** Makes the buffers of accesses to a locked rank reusable; here, the same as {@link #flush}. */
  public void flushLocal(int targetRank) throws MPIException {
    flush(targetRank);
  }

  /** As {@link #flushLocal}, for all locked ranks. */
  public void flushLocalAll() throws MPIException {
    flushAll();
  }

  /** Orders this rank's own loads and stores against peers' accesses. */
  public void sync() throws MPIException {
    run(open -> open.epochs().sync());
  }

  /** Waits until every rank has called it, and closes the memory. */
  @Override
  public void free() throws MPIException {
    run(
        open -> {
          try {
            open.free();
          } finally {
            if (open.isFreed()) {
              window = null;
              exposed = null;
            }
          }
        });
  }

  /** Returns the window's ranks. */
  public Group getGroup() throws MPIException {
    return ask(open -> new Group(open.communicator().group()));
  }

  /** Returns a copy of the hints. */
  public Info getInfo() throws MPIException {
    return ask(_ -> Info.of(hints));
  }

  /** Adds hints. They are kept, and change nothing. */
  public void setInfo(Info info) throws MPIException {
    run(_ -> hints.putAll(Info.hintsOf(info)));
  }

  /** Returns the name, at first empty. */
  public String getName() throws MPIException {
    return ask(_ -> name);
  }

  /** Sets the name that reports use, cut to {@link MPI#MAX_OBJECT_NAME} less one. */
  public void setName(String name) throws MPIException {
    run(
        open -> {
          this.name =
              present(name, "name").substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
          open.communicator().setName("window " + this.name);
        });
  }

  /** Returns what happens when a call on this window fails. */
  public Errhandler getErrhandler() throws MPIException {
    return ask(_ -> policy.handler());
  }

  /** Sets what happens when a call on this window fails. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    run(_ -> policy.set(errhandler));
  }

  /** Acts as if a call had failed, except that {@code ERRORS_RETURN} throws nothing. */
  public void callErrhandler(int errorCode) throws MPIException {
    run(_ -> policy.call(errorCode));
  }

  /** Returns a new key for windows' attributes. */
  public static int createKeyval() throws MPIException {
    Library.check();
    return Attributes.createKeyval(Attributes.Kind.WIN);
  }

  /** Releases a key. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.check();
    try {
      Attributes.freeKeyval(Attributes.Kind.WIN, keyval);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /**
   * Returns an attribute, or null if it is not set. {@link MPI#WIN_SIZE} and {@link
   * MPI#WIN_DISP_UNIT} are {@code Integer}s that count bytes, and {@link MPI#WIN_BASE} is a {@code
   * Long}: the address, or 0 for heap memory.
   */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    return this.<@Nullable Object>ask(
        _ ->
            switch (keyval) {
              case MPI.WIN_SIZE ->
                  (Object)
                      (exposed == null
                          ? 0
                          : Math.clamp(exposed.declaredBytes(), 0, Integer.MAX_VALUE));
              case MPI.WIN_DISP_UNIT -> (Object) (int) unitBytes;
              case MPI.WIN_BASE ->
                  (Object)
                      (exposed != null && exposed.memory().isNative()
                          ? exposed.memory().address()
                          : 0L);
              default -> attributes.get(keyval);
            });
  }

  /** Sets an attribute to a copy of a serialisable object. */
  public void setAttr(int keyval, Object value) throws MPIException {
    run(_ -> attributes.set(keyval, value));
  }

  /** Removes an attribute. */
  public void deleteAttr(int keyval) throws MPIException {
    run(_ -> attributes.delete(keyval));
  }

  private void open(Comm comm, @Nullable Info info, Runnable chooseMemory) throws MPIException {
    if (comm == null) {
      throw Library.raise(CommBase.nullCommunicator());
    }
    Communicator parent = comm.enterCall(Collective.WINDOW_CREATE);
    try {
      if (comm instanceof Intercomm) {
        throw ErrorClass.COMM.error("a window needs an intracommunicator");
      }
      chooseMemory.run();
      hints.putAll(Info.hintsOf(info));
      boolean noLocks = Boolean.parseBoolean(hints.getOrDefault("no_locks", "").strip());
      window = new Window(parent, exposed, unitBytes, !noLocks);
    } catch (RuntimeException e) {
      throw comm.raise(e);
    } finally {
      comm.leaveCall(parent);
    }
  }

  private void describe(@Nullable Object base, int size, int dispUnit, boolean mayAllocate) {
    if (dispUnit <= 0) {
      throw ErrorClass.DISP.error("the displacement unit is not positive: " + dispUnit);
    }
    long bytes = (long) size * elementBytes(base);
    unitBytes = (long) dispUnit * elementBytes(base);
    boolean allocate = mayAllocate && bytes > (base == null ? 0 : Span.of(base).size());
    exposed =
        allocate
            ? new Exposed(Span.of(SharedPool.allocate(bytes)), bytes, Element.BYTE)
            : firstElements(base, size);
  }

  /** Takes as many of the first {@code size} elements as exist. */
  private static Exposed firstElements(@Nullable Object base, int size) {
    if (size < 0) {
      throw ErrorClass.SIZE.error("the size is negative: " + size);
    }
    long bytes = (long) size * elementBytes(base);
    Span all = viewOf(base == null ? new byte[0] : base);
    if (all.isReadOnly()) {
      throw ErrorClass.BUFFER.error("a window needs a writable buffer; this one is read-only");
    }
    return new Exposed(all.wrap(all, 0, Math.min(bytes, all.size())), bytes, Element.heldBy(base));
  }

  private static Span viewOf(Object base) {
    try {
      Span all = Span.of(present(base, "base"));
      all.retain().release();
      return all;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new MpiError(ErrorClass.BUFFER, String.valueOf(e.getMessage()), e);
    }
  }

  private static int elementBytes(@Nullable Object base) {
    return switch (base) {
      case null -> 1;
      case ByteBuffer _, byte[] _, boolean[] _, MemorySegment _ -> 1;
      case CharBuffer _, ShortBuffer _, char[] _, short[] _ -> 2;
      case LongBuffer _, DoubleBuffer _, long[] _, double[] _ -> 8;
      case Buffer _, int[] _, float[] _ -> 4;
      default ->
          throw ErrorClass.BUFFER.error("a " + base.getClass().getTypeName() + " is no buffer");
    };
  }
}
