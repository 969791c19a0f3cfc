package mpi;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;
import org.jbtl.engine.Engine;
import org.jbtl.engine.ErrorPolicy;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ProcessGroup;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and holds the predefined objects, in the dialect of mpiJava 1.2 and MPJ
 * Express.
 *
 * <p>A buffer is an array, with an offset in elements. It belongs to a call until that returns or
 * its request completes. Any thread may call at any time, but only one at a time makes a
 * communicator's collective calls. Errors are thrown as {@link MPIException}.
 */
public class MPI {
  private static final Set<String> DEVICES =
      Set.of("smpdev", "niodev", "hybdev", "mxdev", "native");
  private static final int LAUNCHERS_ARGUMENTS = 3;
  private static final long CLOCK_ORIGIN = System.nanoTime();

  /** Stands for no rank, index, colour or count. */
  public static final int UNDEFINED = -1;

  /** A rank with which communication succeeds at once and moves nothing. */
  public static final int PROC_NULL = -1;

  /** Matches a message from any rank. */
  public static final int ANY_SOURCE = -2;

  /** Matches a message with any tag. */
  public static final int ANY_TAG = -2;

  /** The program has one thread. */
  public static final int THREAD_SINGLE = 1;

  /** Only the main thread calls MPI. */
  public static final int THREAD_FUNNELED = 2;

  /** One thread calls MPI at a time. */
  public static final int THREAD_SERIALIZED = 3;

  /** Any threads call MPI at any time. */
  public static final int THREAD_MULTIPLE = 4;

  /** The objects compared are the same. */
  public static final int IDENT = 0;

  /** The members are the same, in another order. */
  public static final int SIMILAR = 1;

  /** The members differ. */
  public static final int UNEQUAL = 2;

  /** The communicators have the same members in the same order. */
  public static final int CONGRUENT = 3;

  /** A graph topology. */
  public static final int GRAPH = 1;

  /** A Cartesian topology. */
  public static final int CART = 2;

  /** Attribute: the highest tag. */
  public static final int TAG_UB = 0;

  /** Attribute: the rank of the host process. */
  public static final int HOST = 1;

  /** Attribute: a rank that can do input and output. */
  public static final int IO = 2;

  /** Bytes to allow for each message in an attached buffer. */
  public static final int BSEND_OVERHEAD = 0;

  /** Bytes to leave free before packed data that is sent. */
  public static final int SEND_OVERHEAD = 0;

  /** Bytes to leave free before packed data that is received. */
  public static final int RECV_OVERHEAD = 0;

  /** The processors that this JVM may use. */
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** Java bytes. */
  public static final Datatype BYTE = BasicType.of(Element.BYTE, 1);

  /** Java chars. */
  public static final Datatype CHAR = BasicType.of(Element.CHAR, 2);

  /** Java shorts. */
  public static final Datatype SHORT = BasicType.of(Element.SHORT, 3);

  /** Java booleans. */
  public static final Datatype BOOLEAN = BasicType.of(Element.BOOLEAN, 4);

  /** Java ints. */
  public static final Datatype INT = BasicType.of(Element.INT, 5);

  /** Java longs. */
  public static final Datatype LONG = BasicType.of(Element.LONG, 6);

  /** Java floats. */
  public static final Datatype FLOAT = BasicType.of(Element.FLOAT, 7);

  /** Java doubles. */
  public static final Datatype DOUBLE = BasicType.of(Element.DOUBLE, 8);

  /** What {@link Comm#Pack} writes. */
  public static final Datatype PACKED = BasicType.of(Element.BYTE, 9);

  /** Serialisable objects, in an array of any class. */
  public static final Datatype OBJECT = BasicType.of(Element.INT, Datatype.OBJECTS);

  /** No datatype. */
  public static final Datatype NULL = new BasicType(DataType.none(), 0, Element.BYTE);

  /** Marks the lower bound in a {@link Datatype#Struct}. */
  public static final Datatype LB = BasicType.marker();

  /** Marks the upper bound in a {@link Datatype#Struct}. */
  public static final Datatype UB = BasicType.marker();

  /** Pairs of a value and an index, both shorts. */
  public static final Datatype SHORT2 = Datatype.pairOf(SHORT);

  /** Pairs of a value and an index, both ints. */
  public static final Datatype INT2 = Datatype.pairOf(INT);

  /** Pairs of a value and an index, both longs. */
  public static final Datatype LONG2 = Datatype.pairOf(LONG);

  /** Pairs of a value and an index, both floats. */
  public static final Datatype FLOAT2 = Datatype.pairOf(FLOAT);

  /** Pairs of a value and an index, both doubles. */
  public static final Datatype DOUBLE2 = Datatype.pairOf(DOUBLE);

  /** The maximum. */
  public static final Op MAX = new Op(Operator.MAX);

  /** The minimum. */
  public static final Op MIN = new Op(Operator.MIN);

  /** The sum. */
  public static final Op SUM = new Op(Operator.SUM);

  /** The product. */
  public static final Op PROD = new Op(Operator.PROD);

  /** Logical and. */
  public static final Op LAND = new Op(Operator.LAND);

  /** Bitwise and. */
  public static final Op BAND = new Op(Operator.BAND);

  /** Logical or. */
  public static final Op LOR = new Op(Operator.LOR);

  /** Bitwise or. */
  public static final Op BOR = new Op(Operator.BOR);

  /** Logical exclusive or. */
  public static final Op LXOR = new Op(Operator.LXOR);

  /** Bitwise exclusive or. */
  public static final Op BXOR = new Op(Operator.BXOR);

  /** The maximum of pairs, with its lowest index. */
  public static final Op MAXLOC = new Op(Operator.MAXLOC);

  /** The minimum of pairs, with its lowest index. */
  public static final Op MINLOC = new Op(Operator.MINLOC);

  /** Every rank of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm(null);

  /** This rank alone. */
  public static final Comm COMM_SELF = new Intracomm(null);

  /** No communicator. */
  public static final Comm COMM_NULL = new Comm(null);

  /** The group with no members. */
  public static final Group GROUP_EMPTY = new Group(ProcessGroup.EMPTY);

  /** No group. */
  public static final Group GROUP_NULL = new Group(null);

  /** The request that stands for no operation. */
  public static final Request REQUEST_NULL = new Request();

  /** The status of no message. */
  public static final Status EMPTY_STATUS = new Status();

  /** Prints the error and ends the job. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(ErrorPolicy.Handler.FATAL);

  /** Throws {@link MPIException}; the default. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(ErrorPolicy.Handler.RETURN);

  // Plain: a thread that calls MPI has learnt by some means of its own that Init is over.
  private static @Nullable Engine running;
  private static final AtomicBoolean started = new AtomicBoolean();

  /** Creates an instance, which is of no use: all members are static. */
  public MPI() {}

  /**
   * Joins the job, waiting for all its ranks, and returns the arguments less the three that MPJ
   * Express's launcher puts first.
   */
  public static String[] Init(String @Nullable [] args) {
    return initThread(THREAD_SERIALIZED, THREAD_SERIALIZED, args);
  }

  /**
   * As {@link #Init}. Under {@link #THREAD_MULTIPLE}, threads on different communicators share no
   * lock.
   */
  public static String[] initThread(int required, int provided, String @Nullable [] args) {
    if (!started.compareAndSet(false, true)) {
      throw new MPIException("Init has already been called: a JVM holds one rank, once");
    }
    try {
      Engine engine =
          Engine.start(
              Math.clamp(required - THREAD_SINGLE, 0, Engine.THREAD_MULTIPLE), MPIException::new);
      engine.world().policy().set(ErrorPolicy.Handler.RETURN);
      engine.self().policy().set(ErrorPolicy.Handler.RETURN);
      COMM_WORLD.bind(engine.world());
      COMM_SELF.bind(engine.self());
      running = engine;
    } catch (MpiError e) {
      throw new MPIException(e);
    }
    String[] all = args == null ? new String[0] : args;
    return all.length >= LAUNCHERS_ARGUMENTS && DEVICES.contains(all[LAUNCHERS_ARGUMENTS - 1])
        ? Arrays.copyOfRange(all, LAUNCHERS_ARGUMENTS, all.length)
        : all;
  }

  /** Leaves the job, once every rank has called it. */
  public static void Finalize() {
    try {
      engine().finish();
    } finally {
      running = null;
    }
  }

  /** Returns whether this rank is between {@link #Init} and {@link #Finalize}. */
  public static boolean Initialized() {
    return running != null;
  }

  /** Returns whether this thread initialised MPI. */
  public static boolean isMainThread() {
    return engine().isMainThread();
  }

  /** Returns {@link #THREAD_MULTIPLE}, which always holds. */
  public static int queryThread() {
    return THREAD_MULTIPLE;
  }

  /**
   * Lets buffered sends keep as many bytes as {@code buffer} has, whose contents are left alone.
   */
  public static void Buffer_attach(ByteBuffer buffer) {
    Buffer_attach(new byte[buffer.capacity()]);
  }

  /** Lends {@code buffer} to buffered sends. */
  public static void Buffer_attach(byte[] buffer) {
    engine().attachBuffer(buffer);
  }

  /** Waits until the buffered messages have left. */
  public static void Buffer_detach() {
    engine().detachBuffer();
  }

  /** Returns the name of this host. */
  public static String Get_processor_name() {
    return Engine.hostName();
  }

  /**
   * Sets the handler of {@link #COMM_WORLD}, which communicators that are made from it later take
   * over.
   */
  public static void Errorhandler_set(Errhandler errhandler) {
    engine().local().set(errhandler.handler);
  }

  /** Returns the handler of {@link #COMM_WORLD}. */
  public static Errhandler Errorhandler_get() {
    return engine().local().handler() == ErrorPolicy.Handler.RETURN
        ? ERRORS_RETURN
        : ERRORS_ARE_FATAL;
  }

  /** Returns seconds since some moment in this process's past. */
  public static double Wtime() {
    return (System.nanoTime() - CLOCK_ORIGIN) * 1e-9;
  }

  /** Returns the resolution of {@link #Wtime} in seconds. */
  public static double Wtick() {
    return 1e-9;
  }

  static Engine engine() {
    Engine engine = running;
    if (engine == null) {
      throw new MPIException(started.get() ? "MPI is already finalized" : "MPI is not initialized");
    }
    return engine;
  }

  /** Runs a call that needs no job. */
  static <T> T locally(Supplier<T> call) {
    try {
      return call.get();
    } catch (MpiError e) {
      throw new MPIException(e);
    }
  }
}
