package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.jbtl.btl.Btl;
import org.jbtl.engine.Buffers;
import org.jbtl.engine.Engine;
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
 * time.
 *
 * <p>Buffers from {@code new*Buffer} can be made at any time, and are zeroed, direct and in native
 * byte order. They come from memory that other ranks on the host can map, which makes them the
 * fastest kind to send, and the collector frees them.
 *
 * <p>MPI addresses a buffer from index 0, so an offset is passed as a slice. Slicing a buffer
 * leaves its position at the offset and its limit at its capacity.
 */
public final class MPI {
  /** Matches a message from any rank. */
  public static final int ANY_SOURCE = -1;

  /** Matches a message with any tag. */
  public static final int ANY_TAG = -1;

  /** A rank with which communication succeeds at once and moves nothing. */
  public static final int PROC_NULL = -2;

  /** The root's own rank argument in a collective on an intercommunicator. */
  public static final int ROOT = -4;

  /** Stands for no rank, index, colour or count. */
  public static final int UNDEFINED = -32766;

  /** The program has one thread. */
  public static final int THREAD_SINGLE = 0;

  /** Only the thread that initialised MPI calls it. */
  public static final int THREAD_FUNNELED = 1;

  /** Any thread calls MPI, one at a time. */
  public static final int THREAD_SERIALIZED = 2;

  /** Any threads call MPI at any time. */
  public static final int THREAD_MULTIPLE = 3;

  /** The objects compared are the same. */
  public static final int IDENT = 0;

  /** The communicators have the same members in the same order. */
  public static final int CONGRUENT = 1;

  /** The members are the same, in another order. */
  public static final int SIMILAR = 2;

  /** The members differ. */
  public static final int UNEQUAL = 3;

  /** A Cartesian topology. */
  public static final int CART = 1;

  /** A graph topology. */
  public static final int GRAPH = 2;

  /** A distributed graph topology. */
  public static final int DIST_GRAPH = 3;

  /** Attribute: the highest tag. */
  public static final int TAG_UB = 0;

  /** Attribute: the rank of the host process. */
  public static final int HOST = 1;

  /** Attribute: a rank that can do input and output. */
  public static final int IO = 2;

  /** Attribute: whether the ranks' clocks agree. */
  public static final int WTIME_IS_GLOBAL = 3;

  /** Attribute: which of the launcher's programs this is. */
  public static final int APPNUM = 4;

  /** Attribute: the highest error code. */
  public static final int LASTUSEDCODE = 5;

  /** Attribute: how many processes could usefully run. */
  public static final int UNIVERSE_SIZE = 6;

  /** Window attribute: its memory. */
  public static final int WIN_BASE = 7;

  /** Window attribute: its size. */
  public static final int WIN_SIZE = 8;

  /** Window attribute: its displacement unit. */
  public static final int WIN_DISP_UNIT = 9;

  /** No attribute key. */
  public static final int KEYVAL_INVALID = -1;

  /** The major version of the MPI standard. */
  public static final int VERSION = 3;

  /** The minor version of the MPI standard. */
  public static final int SUBVERSION = 1;

  /** Bytes to allow for each message in an attached buffer. */
  public static final int BSEND_OVERHEAD = 128;

  /** Bounds the length of a data representation's name. */
  public static final int MAX_DATAREP_STRING = 128;

  /** Bounds the length of an info key. */
  public static final int MAX_INFO_KEY = 36;

  /** Bounds the length of an info value. */
  public static final int MAX_INFO_VAL = 256;

  /** Bounds the length of an object's name. */
  public static final int MAX_OBJECT_NAME = 64;

  /** Bounds the length of a port's name. */
  public static final int MAX_PORT_NAME = 1024;

  /** Row-major order. */
  public static final int ORDER_C = 0;

  /** Column-major order. */
  public static final int ORDER_FORTRAN = 1;

  /** A block distribution. */
  public static final int DISTRIBUTE_BLOCK = 0;

  /** A cyclic distribution. */
  public static final int DISTRIBUTE_CYCLIC = 1;

  /** No distribution. */
  public static final int DISTRIBUTE_NONE = 2;

  /** The default argument of a distribution. */
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  /** Creates the file if it is missing. */
  public static final int MODE_CREATE = 1;

  /** Opens the file for reading. */
  public static final int MODE_RDONLY = 2;

  /** Opens the file for writing. */
  public static final int MODE_WRONLY = 4;

  /** Opens the file for both. */
  public static final int MODE_RDWR = 8;

  /** Deletes the file when it is closed. */
  public static final int MODE_DELETE_ON_CLOSE = 16;

  /** Promises that nobody else has the file open. */
  public static final int MODE_UNIQUE_OPEN = 32;

  /** Refuses a file that exists. */
  public static final int MODE_EXCL = 64;

  /** Starts the file pointers at the end. */
  public static final int MODE_APPEND = 128;

  /** Promises sequential access. */
  public static final int MODE_SEQUENTIAL = 256;

  /** Starts a view at the shared file pointer. */
  public static final int DISPLACEMENT_CURRENT = -54278278;

  /** Seeks from the start. */
  public static final int SEEK_SET = 600;

  /** Seeks from the pointer. */
  public static final int SEEK_CUR = 602;

  /** Seeks from the end. */
  public static final int SEEK_END = 604;

  /** Asserts that the matching synchronisation has been made. */
  public static final int MODE_NOCHECK = 1;

  /** Asserts that a fence ends no epoch. */
  public static final int MODE_NOPRECEDE = 2;

  /** Asserts that nobody will change the local window. */
  public static final int MODE_NOPUT = 4;

  /** Asserts that this rank has not stored to its window. */
  public static final int MODE_NOSTORE = 8;

  /** Asserts that a fence starts no epoch. */
  public static final int MODE_NOSUCCEED = 16;

  /** A lock that one rank holds. */
  public static final int LOCK_EXCLUSIVE = 1;

  /** A lock that several ranks may hold. */
  public static final int LOCK_SHARED = 2;

  /** No error. */
  public static final int SUCCESS = 0;

  /** Permission was denied. */
  public static final int ERR_ACCESS = 20;

  /** A file's access mode is invalid. */
  public static final int ERR_AMODE = 21;

  /** Some other argument is invalid. */
  public static final int ERR_ARG = 13;

  /** An assertion is invalid. */
  public static final int ERR_ASSERT = 22;

  /** A file name is invalid. */
  public static final int ERR_BAD_FILE = 23;

  /** A base address is invalid. */
  public static final int ERR_BASE = 24;

  /** A buffer is too small or unusable. */
  public static final int ERR_BUFFER = 1;

  /** A communicator is invalid. */
  public static final int ERR_COMM = 5;

  /** A data conversion failed. */
  public static final int ERR_CONVERSION = 25;

  /** A count is invalid. */
  public static final int ERR_COUNT = 2;

  /** A dimension is invalid. */
  public static final int ERR_DIMS = 12;

  /** A displacement is invalid. */
  public static final int ERR_DISP = 26;

  /** A data representation is already defined. */
  public static final int ERR_DUP_DATAREP = 27;

  /** A file is not open. */
  public static final int ERR_FILE = 30;

  /** The file exists. */
  public static final int ERR_FILE_EXISTS = 28;

  /** The file is in use. */
  public static final int ERR_FILE_IN_USE = 29;

  /** A group is invalid. */
  public static final int ERR_GROUP = 9;

  /** An info object is invalid. */
  public static final int ERR_INFO = 34;

  /** An info key is invalid. */
  public static final int ERR_INFO_KEY = 31;

  /** An info key is not set. */
  public static final int ERR_INFO_NOKEY = 32;

  /** An info value is invalid. */
  public static final int ERR_INFO_VALUE = 33;

  /** The library went wrong. */
  public static final int ERR_INTERN = 17;

  /** One of several requests failed. */
  public static final int ERR_IN_STATUS = 18;

  /** Input or output failed. */
  public static final int ERR_IO = 35;

  /** An attribute key is invalid. */
  public static final int ERR_KEYVAL = 36;

  /** No error class is higher. */
  public static final int ERR_LASTCODE = 92;

  /** A lock type is invalid. */
  public static final int ERR_LOCKTYPE = 37;

  /** A service name is unknown. */
  public static final int ERR_NAME = 38;

  /** Ranks passed different arguments. */
  public static final int ERR_NOT_SAME = 40;

  /** Memory ran out. */
  public static final int ERR_NO_MEM = 39;

  /** The device is full. */
  public static final int ERR_NO_SPACE = 41;

  /** The file does not exist. */
  public static final int ERR_NO_SUCH_FILE = 42;

  /** An operation is invalid for the datatype. */
  public static final int ERR_OP = 10;

  /** Something else failed. */
  public static final int ERR_OTHER = 16;

  /** A request is still pending. */
  public static final int ERR_PENDING = 19;

  /** A port name is invalid. */
  public static final int ERR_PORT = 43;

  /** A quota was exceeded. */
  public static final int ERR_QUOTA = 44;

  /** A rank is invalid. */
  public static final int ERR_RANK = 6;

  /** The file is read-only. */
  public static final int ERR_READ_ONLY = 45;

  /** A request is invalid. */
  public static final int ERR_REQUEST = 7;

  /** Accesses to a window conflict. */
  public static final int ERR_RMA_CONFLICT = 46;

  /** A window is not in the right epoch. */
  public static final int ERR_RMA_SYNC = 47;

  /** A root is invalid. */
  public static final int ERR_ROOT = 8;

  /** A service name is invalid. */
  public static final int ERR_SERVICE = 48;

  /** A size is invalid. */
  public static final int ERR_SIZE = 49;

  /** Processes could not be started. */
  public static final int ERR_SPAWN = 50;

  /** Unused; zero, as in Open MPI's bindings. */
  public static final int ERR_SYSRESOURCE = 0;

  /** A tag is invalid. */
  public static final int ERR_TAG = 4;

  /** The communicator lacks the topology. */
  public static final int ERR_TOPOLOGY = 11;

  /** A message is longer than its receive. */
  public static final int ERR_TRUNCATE = 15;

  /** A datatype is invalid. */
  public static final int ERR_TYPE = 3;

  /** The cause is unknown. */
  public static final int ERR_UNKNOWN = 14;

  /** A data representation is not supported. */
  public static final int ERR_UNSUPPORTED_DATAREP = 51;

  /** The operation is not supported. */
  public static final int ERR_UNSUPPORTED_OPERATION = 52;

  /** A window is invalid. */
  public static final int ERR_WIN = 53;

  /** A peer has been lost. */
  public static final int ERR_PROC_ABORTED = 74;

  /** A peer has been lost: the name that ULFM has for {@link #ERR_PROC_ABORTED}. */
  public static final int ERR_PROC_FAILED = ERR_PROC_ABORTED;

  /**
   * A nonblocking receive from any source stays active, and waits on after {@link Comm#ackFailed}.
   */
  public static final int ERR_PROC_FAILED_PENDING = 76;

  /** The communicator has been revoked. */
  public static final int ERR_REVOKED = 77;

  /** An access lies outside the window. */
  public static final int ERR_RMA_RANGE = 68;

  /** Memory cannot be attached. */
  public static final int ERR_RMA_ATTACH = 69;

  /** The window is of the wrong kind. */
  public static final int ERR_RMA_FLAVOR = 70;

  /** Every rank of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm(null);

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm(null);

  /** The group with no members. */
  public static final Group GROUP_EMPTY = Group.EMPTY;

  /** The request that stands for no operation. */
  public static final Request REQUEST_NULL = new Request();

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
    Library.start(args, required);
    return required;
  }

  /** Leaves the job, once every rank has called it. Only queries of state work afterwards. */
  public static void Finalize() throws MPIException {
    Library.stop();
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
    return Library.engine().threadLevel();
  }

  /** Returns whether this thread initialised MPI. */
  public static boolean isThreadMain() throws MPIException {
    return Library.engine().isMainThread();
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
    return Library.engine().btl();
  }

  /** Returns the name of this host. */
  public static String getProcessorName() throws MPIException {
    return Engine.hostName();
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
    Library.engine().attachBuffer(buffer);
  }

  /** Waits until the attached buffer's messages have left and returns it; null if there is none. */
  public static byte @Nullable [] detachBuffer() throws MPIException {
    return Library.engine().detachBuffer();
  }

  /** Is a hook for profilers; the standard has the library itself ignore it. */
  public static void pControl(int level, @Nullable Object obj) {}

  /** Returns a new buffer of {@code capacity} bytes. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return Buffers.allocate(capacity, Byte.BYTES);
  }

  /** Returns a new buffer of {@code capacity} chars. */
  public static CharBuffer newCharBuffer(int capacity) {
    return Buffers.allocate(capacity, Character.BYTES).asCharBuffer();
  }

  /** Returns a new buffer of {@code capacity} shorts. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return Buffers.allocate(capacity, Short.BYTES).asShortBuffer();
  }

  /** Returns a new buffer of {@code capacity} ints. */
  public static IntBuffer newIntBuffer(int capacity) {
    return Buffers.allocate(capacity, Integer.BYTES).asIntBuffer();
  }

  /** Returns a new buffer of {@code capacity} longs. */
  public static LongBuffer newLongBuffer(int capacity) {
    return Buffers.allocate(capacity, Long.BYTES).asLongBuffer();
  }

  /** Returns a new buffer of {@code capacity} floats. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return Buffers.allocate(capacity, Float.BYTES).asFloatBuffer();
  }

  /** Returns a new buffer of {@code capacity} doubles. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return Buffers.allocate(capacity, Double.BYTES).asDoubleBuffer();
  }

  /** Returns the bytes from {@code offset} on, in native byte order. */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice().order(ByteOrder.nativeOrder()), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static CharBuffer slice(CharBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static IntBuffer slice(IntBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static LongBuffer slice(LongBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns the elements from {@code offset} on. */
  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return Buffers.noteSlice(from(buf, offset).slice(), buf, offset);
  }

  /** Returns a view of the array from {@code offset} on, in native byte order. */
  public static ByteBuffer slice(byte[] buf, int offset) {
    return slice(ByteBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static CharBuffer slice(char[] buf, int offset) {
    return slice(CharBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static ShortBuffer slice(short[] buf, int offset) {
    return slice(ShortBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static IntBuffer slice(int[] buf, int offset) {
    return slice(IntBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static LongBuffer slice(long[] buf, int offset) {
    return slice(LongBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static FloatBuffer slice(float[] buf, int offset) {
    return slice(FloatBuffer.wrap(buf), offset);
  }

  /** Returns a view of the array from {@code offset} on. */
  public static DoubleBuffer slice(double[] buf, int offset) {
    return slice(DoubleBuffer.wrap(buf), offset);
  }

  private static <B extends Buffer> B from(B buffer, int offset) {
    buffer.clear().position(offset);
    return buffer;
  }
}
