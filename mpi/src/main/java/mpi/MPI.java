package mpi;

import java.util.Objects;
import org.jbtl.btl.Btl;
import org.jbtl.btl.internal.Identity;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and holds the predefined objects.
 *
 * <p>Wherever a call takes a buffer it takes a primitive array, any {@link java.nio.Buffer} or a
 * {@link java.lang.foreign.MemorySegment}, addressed from index 0; or null, with a count of 0. The
 * library keeps that memory alive until the operation ends, and the program leaves it alone until
 * then.
 *
 * <p>Unless {@link #InitThread} was asked for {@link #THREAD_MULTIPLE}, one thread calls MPI at a
 * time, and nothing is locked.
 */
public final class MPI extends Buffers {
  /** Every rank of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm(Library.WORLD_POLICY);

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm(new ErrorPolicy(Errhandler.FATAL));

  /** The group with no members. */
  public static final Group GROUP_EMPTY = Group.EMPTY;

  /** The request that stands for no operation. */
  public static final Request REQUEST_NULL = new Request(null, Library.WORLD_POLICY);

  /** How the job was started. */
  public static final Info INFO_ENV = Info.ENV;

  /** No hints. */
  public static final Info INFO_NULL = Info.NULL;

  /** Prints the error and ends the job; the default for communicators and windows. */
  public static final Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL;

  /** As {@link #ERRORS_ARE_FATAL}. */
  public static final Errhandler ERRORS_ABORT = Errhandler.ABORT;

  /** Throws {@link MPIException}; the default for files. */
  public static final Errhandler ERRORS_RETURN = Errhandler.RETURN;

  /** No datatype. */
  public static final Datatype DATATYPE_NULL = Datatype.NULL;

  /** Bytes, which reduce as unsigned. */
  public static final Datatype BYTE = Datatype.BYTE;

  /** Java chars. */
  public static final Datatype CHAR = Datatype.CHAR;

  /** Java shorts. */
  public static final Datatype SHORT = Datatype.SHORT;

  /** Java booleans, a byte each. */
  public static final Datatype BOOLEAN = Datatype.BOOLEAN;

  /** Java ints. */
  public static final Datatype INT = Datatype.INT;

  /** Java longs. */
  public static final Datatype LONG = Datatype.LONG;

  /** Java floats. */
  public static final Datatype FLOAT = Datatype.FLOAT;

  /** Java doubles. */
  public static final Datatype DOUBLE = Datatype.DOUBLE;

  /** The bytes that {@link Comm#pack} writes. */
  public static final Datatype PACKED = Datatype.PACKED;

  /** Pairs of ints; see {@link #int2}. */
  public static final Datatype INT2 = Datatype.INT2;

  /** Pairs of a short and an int; see {@link #shortInt}. */
  public static final Datatype SHORT_INT = Datatype.SHORT_INT;

  /** Pairs of a long and an int; see {@link #longInt}. */
  public static final Datatype LONG_INT = Datatype.LONG_INT;

  /** Pairs of a float and an int; see {@link #floatInt}. */
  public static final Datatype FLOAT_INT = Datatype.FLOAT_INT;

  /** Pairs of a double and an int; see {@link #doubleInt}. */
  public static final Datatype DOUBLE_INT = Datatype.DOUBLE_INT;

  /** Complex numbers of two floats. */
  public static final Datatype FLOAT_COMPLEX = Datatype.FLOAT_COMPLEX;

  /** Complex numbers of two doubles. */
  public static final Datatype DOUBLE_COMPLEX = Datatype.DOUBLE_COMPLEX;

  /** Reads and writes {@link #INT2} pairs. */
  public static final Int2 int2 = new Int2();

  /** Reads and writes {@link #SHORT_INT} pairs. */
  public static final ShortInt shortInt = new ShortInt();

  /** Reads and writes {@link #LONG_INT} pairs. */
  public static final LongInt longInt = new LongInt();

  /** Reads and writes {@link #FLOAT_INT} pairs. */
  public static final FloatInt floatInt = new FloatInt();

  /** Reads and writes {@link #DOUBLE_INT} pairs. */
  public static final DoubleInt doubleInt = new DoubleInt();

  /** The maximum. */
  public static final Op MAX = Op.MAX;

  /** The minimum. */
  public static final Op MIN = Op.MIN;

  /** The sum. */
  public static final Op SUM = Op.SUM;

  /** The product. */
  public static final Op PROD = Op.PROD;

  /** Logical and. */
  public static final Op LAND = Op.LAND;

  /** Bitwise and. */
  public static final Op BAND = Op.BAND;

  /** Logical or. */
  public static final Op LOR = Op.LOR;

  /** Bitwise or. */
  public static final Op BOR = Op.BOR;

  /** Logical exclusive or. */
  public static final Op LXOR = Op.LXOR;

  /** Bitwise exclusive or. */
  public static final Op BXOR = Op.BXOR;

  /** The minimum of pairs, with its lowest index. */
  public static final Op MINLOC = Op.MINLOC;

  /** The maximum of pairs, with its lowest index. */
  public static final Op MAXLOC = Op.MAXLOC;

  /** For accumulating: stores the origin's value. */
  public static final Op REPLACE = Op.REPLACE;

  /** For accumulating: leaves the target's value. */
  public static final Op NO_OP = Op.NO_OP;

  private static final long CLOCK_ORIGIN = System.nanoTime();

  /** Creates an instance, which is of no use: all members are static. */
  public MPI() {}

  /**
   * Joins the job, waiting for all its ranks. Any thread may call it, once.
   *
   * @return {@code args}
   */
  public static String @Nullable [] Init(String @Nullable [] args) throws MPIException {
    InitThread(args, THREAD_SINGLE);
    return args;
  }

  /**
   * As {@link #Init}, for one of the {@code THREAD_} levels.
   *
   * @return the level provided, which is the one required
   */
  public static int InitThread(String @Nullable [] args, int required) throws MPIException {
    if (required < THREAD_SINGLE || required > THREAD_MULTIPLE) {
      throw new MPIException(ErrorClass.ARG.error("there is no thread level " + required));
    }
    Engine engine = Library.start(required);
    Comm.bindPredefined(engine, COMM_WORLD, COMM_SELF);
    INFO_ENV.put("maxprocs", Integer.toString(engine.btl().size()));
    INFO_ENV.put("host", engine.btl().job().self().host());
    INFO_ENV.put("wdir", System.getProperty("user.dir"));
    INFO_ENV.put(
        "thread_level",
        "MPI_THREAD_" + new String[] {"SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE"}[required]);
    Library.announceStart();
    return required;
  }

  /** Leaves the job, once every rank has called it. Only queries of state work afterwards. */
  public static void Finalize() throws MPIException {
    Engine engine = Library.enter();
    try {
      engine.messenger().beginFinalizing();
    } finally {
      engine.leave();
    }
    try {
      COMM_WORLD.barrier();
    } finally {
      Library.stop();
    }
  }

  /** Returns whether {@link #Init} has been called; true after {@link #Finalize} too. */
  public static boolean isInitialized() throws MPIException {
    return Library.isInitialized();
  }

  /** Returns whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return Library.isFinalized();
  }

  /** Returns the thread level that was provided. */
  public static int queryThread() throws MPIException {
    Library.check();
    return Library.threadLevel();
  }

  /** Returns whether this thread initialised MPI. */
  public static boolean isThreadMain() throws MPIException {
    Library.check();
    return Library.isMainThread();
  }

  /** Returns the version of the MPI standard. */
  public static Version getVersion() {
    return new Version();
  }

  /** Returns the name and version of this library. */
  public static String getLibVersion() {
    String version = MPI.class.getPackage().getImplementationVersion();
    return "jbtl " + Objects.requireNonNullElse(version, "(unpackaged)");
  }

  /**
   * Returns the transports under MPI, for reading their counters and limits, from any thread. The
   * library goes on driving them: do not send on them, set handlers, make progress or close them.
   */
  public static Btl btl() throws MPIException {
    Library.check();
    return Library.engine().btl();
  }

  /** Returns the name of this host. */
  public static String getProcessorName() throws MPIException {
    return Identity.hostName();
  }

  /** Returns seconds since some moment in this process's past; ranks' clocks do not agree. */
  public static double wtime() throws MPIException {
    return (System.nanoTime() - CLOCK_ORIGIN) * 1e-9;
  }

  /** Returns the resolution of {@link #wtime} in seconds. */
  public static double wtick() throws MPIException {
    return 1e-9;
  }

  /** Lends {@code buffer} to buffered sends, until {@link #detachBuffer}. */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    Engine engine = Library.enter();
    try {
      engine.sendBuffer().attach(Objects.requireNonNull(buffer, "the buffer is null"));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Waits until the attached buffer's messages have left and returns it; null if there is none. */
  public static byte @Nullable [] detachBuffer() throws MPIException {
    Engine engine = Library.enter();
    try {
      return engine.sendBuffer().detach();
    } catch (RuntimeException e) {
      throw Library.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Is a hook for profilers; the standard has the library itself ignore it. */
  public static void pControl(int level, @Nullable Object obj) {}
}
