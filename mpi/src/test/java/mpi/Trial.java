package mpi;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One random collective call on one rank: in any of its forms, with any memory and datatypes. Ranks
 * make the same choices from {@link #shared}, and their own from {@link #own}.
 */
final class Trial {
  /** The methods that this rank's trials have called. */
  static final Set<Method> CALLED = new HashSet<>();

  private static final List<Method> METHODS = List.of(Intracomm.class.getMethods());

  final Comm comm;
  final boolean inter;
  final int rank;
  final int size;
  final int me;
  final int[] peers;
  final Random shared;
  final Random own;

  private final long seed;
  private final int longest;
  private final int repetition;
  private final boolean blocking;
  private final boolean buffers;
  private final List<Items> used = new ArrayList<>();
  private String name = "";
  private Request request;

  Trial(Comm comm, long seed, int longest) throws MPIException {
    this(comm, seed, longest, 0);
  }

  /**
   * Creates a trial that, from repetition 1 on, has flat memory. Repetitions of one seed differ
   * only in their data, their buffers and whether they block.
   */
  Trial(Comm comm, long seed, int longest, int repetition) throws MPIException {
    this.repetition = repetition;
    this.comm = comm;
    this.seed = seed;
    this.longest = longest;
    inter = comm.isInter();
    rank = comm.getRank();
    size = comm.getSize();
    me = MPI.COMM_WORLD.getRank();
    peers = worldRanks(inter ? ((Intercomm) comm).getRemoteGroup() : comm.getGroup());
    shared = new Random(seed * 0x9E3779B97F4A7C15L);
    own = new Random(shared.nextLong() + me * 0x9E3779B97F4A7C15L);
    blocking = repetition == 0 ? shared.nextBoolean() : repetition % 3 != seed % 3;
    buffers = own.nextBoolean();
  }

  /** Returns the item that one process has for another at an index. */
  long value(int from, int to, int index) {
    return mix(from, to, index) + repetition * 1009L;
  }

  private long mix(int from, int to, int index) {
    long mixed = (seed + from * 1_000_003L + to * 10_007L + index * 31L) * 0x9E3779B97F4A7C15L;
    return (mixed ^ mixed >>> 29) | 1L << Integer.SIZE;
  }

  /** Returns a number of items that all ranks agree on, sometimes none. */
  int length() {
    return shared.nextInt(8) == 0 ? 0 : 1 + shared.nextInt(longest);
  }

  /** Returns the number of items between two processes, in a call where these vary. */
  int length(int from, int to) {
    long value = mix(from, to, -1) >>> 8;
    return value % 4 == 0 ? 0 : (int) (value / 4 % (longest + 1));
  }

  boolean inPlace() {
    return shared.nextBoolean() && !inter;
  }

  /** Chooses a root, and returns its process number. */
  int rootProcess() throws MPIException {
    int[] everyone =
        worldRanks(Group.union(comm.getGroup(), MPI.COMM_WORLD.getGroup().incl(peers)));
    Arrays.sort(everyone);
    return everyone[shared.nextInt(everyone.length)];
  }

  /** Returns what this rank passes as the root. */
  int root(int process) {
    for (int peer = 0; peer < peers.length; peer++) {
      if (peers[peer] == process) {
        return peer;
      }
    }
    return process == me ? MPI.ROOT : MPI.PROC_NULL;
  }

  Items items(int count) {
    return items(shape(own), count);
  }

  Items.Shape shape(Random random) {
    return repetition == 0 ? Items.Shape.any(random) : Items.Shape.FLAT;
  }

  Items items(Items.Shape shape, int count) {
    int memory = own.nextInt(buffers ? 2 : 4);
    Items items = new Items(shape, count, repetition == 0 ? memory : memory & ~1);
    used.add(items);
    return items;
  }

  /** Makes the call with this blocking name. Items among the arguments stand for their buffers. */
  void call(String blockingName, Object... arguments) throws Exception {
    name =
        blocking
            ? blockingName
            : "i" + Character.toUpperCase(blockingName.charAt(0)) + blockingName.substring(1);
    Object[] actual =
        Arrays.stream(arguments).map(a -> a instanceof Items items ? items.buffer : a).toArray();
    Method method =
        METHODS.stream()
            .filter(m -> m.getName().equals(name) && accepts(m, actual))
            .reduce((a, b) -> takesBuffers(a) == buffers ? a : b)
            .orElseThrow();
    CALLED.add(method);
    try {
      request = (Request) method.invoke(comm, actual);
    } catch (InvocationTargetException e) {
      throw new AssertionError(this + " failed", e.getCause());
    }
    for (Object argument : actual) {
      if (argument instanceof int[] numbers
          && used.stream().noneMatch(i -> argument.equals(i.buffer))) {
        Arrays.fill(numbers, -7); // a program may reuse its counts and displacements at once
      }
    }
  }

  void verify() throws MPIException {
    if (request != null) {
      request.waitFor();
    }
    for (Items items : used) {
      items.verify(toString());
    }
  }

  @Override
  public String toString() {
    return name
        + " with seed "
        + seed
        + " on rank "
        + rank
        + " of "
        + size
        + (inter ? " (inter)" : "");
  }

  private static boolean takesBuffers(Method method) {
    return List.of(method.getParameterTypes()).contains(Buffer.class);
  }

  private static boolean accepts(Method method, Object[] arguments) {
    Class<?>[] types = method.getParameterTypes();
    boolean fits = types.length == arguments.length;
    for (int i = 0; fits && i < types.length; i++) {
      Class<?> type =
          types[i] == int.class ? Integer.class : types[i] == long.class ? Long.class : types[i];
      fits = arguments[i] == null ? !types[i].isPrimitive() : type.isInstance(arguments[i]);
    }
    return fits;
  }

  private static int[] worldRanks(Group group) throws MPIException {
    return Group.translateRanks(
        group, IntStream.range(0, group.getSize()).toArray(), MPI.COMM_WORLD.getGroup());
  }
}
