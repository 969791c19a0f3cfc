package org.jbtl.launch.internal.pmi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jbtl.bootstrap.Application;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.Endings;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.SignalGuard;
import org.jspecify.annotations.Nullable;

/** A rank under Open MPI's {@code mpirun}, {@code srun --mpi=pmix}, or another PMIx server. */
public final class PmixBootstrap implements Bootstrap {
  /** Leads every value, which also keeps it from being empty. */
  private static final byte FORMAT = 1;

  /**
   * Only PRRTE is known to fetch a key that a rank has put since it was first looked up; Open MPI
   * 4's server hangs. Other servers gather all keys, and are asked for each on first use.
   */
  private static final boolean IS_PRRTE = System.getenv("PRTE_LAUNCHED") != null;

  /** JNA frees a callback's code when the object is collected. */
  private static final List<Pmix.EventHandler> HANDLERS = new ArrayList<>();

  /** Keys last as long as the job, so they go on counting when a process joins again. */
  private static int round;

  private final Arena arena = Arena.ofAuto();
  private final MemorySegment proc = arena.allocate(Pmix.PROC);
  private final MemorySegment result = arena.allocate(JAVA_LONG);
  private final MemorySegment lossCodes =
      arena.allocateFrom(JAVA_INT, Pmix.ERR_LOST_CONNECTION, Pmix.ERR_LOST_CONNECTION_TO_SERVER);
  private final int rank;
  private final int size;
  private final int applicationNumber;
  private volatile boolean leaving;
  private int @Nullable [] hosts;

  private PmixBootstrap(String library) throws IOException {
    check(Pmix.PMIx_Init(proc.address(), 0, 0), "PMIx_Init of " + library);
    rank = proc.get(JAVA_INT, Pmix.PROC_RANK);
    applicationNumber = Math.max(0, number(rank, Pmix.APPNUM));
    size = number(Pmix.RANK_WILDCARD, Pmix.JOB_SIZE);
    if (rank < 0 || rank >= size) {
      throw new IOException("PMIx gave rank " + rank + " and a job size of " + size);
    }
  }

  /** Joins through the library at a path, or through the launcher's own if that is empty. */
  public static synchronized Bootstrap connect(String library) throws IOException {
    try (SignalGuard _ = new SignalGuard()) {
      PmixBootstrap bootstrap = new PmixBootstrap(PmixLibrary.bind(library));
      bootstrap.watchServer();
      return bootstrap;
    }
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int applicationNumber() {
    return applicationNumber;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    String key = nextKey();
    try {
      put(key, mine, true);
      List<byte[]> parts = new ArrayList<>(size);
      for (int peer = 0; peer < size; peer++) {
        parts.add(bytes(peer, key));
      }
      return parts;
    } catch (IOException e) {
      throw Endings.cannotGather(rank, e);
    }
  }

  @Override
  public List<byte[]> publish(byte[] mine) {
    String key = nextKey();
    try {
      put(key, mine, !IS_PRRTE);
    } catch (IOException e) {
      throw Endings.cannotGather(rank, e);
    }
    return new Contributions(size) {
      @Override
      byte[] fetch(int peer) throws IOException {
        return bytes(peer, key);
      }
    };
  }

  @Override
  public int hostOf(int peer) {
    if (hosts == null) {
      hosts = resolveHosts();
    }
    return hosts[peer];
  }

  @Override
  public boolean spawn(List<Application> applications) {
    try (Arena call = Arena.ofConfined()) {
      MemorySegment apps = call.allocate(Pmix.APP, applications.size());
      for (int i = 0; i < applications.size(); i++) {
        describe(applications.get(i), apps.asSlice(i * Pmix.APP.byteSize()), call);
      }
      check(
          Pmix.PMIx_Spawn(
              0, 0, apps.address(), applications.size(), call.allocate(Pmix.PROC).address()),
          "PMIx_Spawn");
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static void describe(Application application, MemorySegment app, Arena call) {
    List<String> words = application.command();
    MemorySegment argv = call.allocate(JAVA_LONG, words.size() + 1L);
    for (int i = 0; i < words.size(); i++) {
      argv.setAtIndex(JAVA_LONG, i, call.allocateFrom(words.get(i)).address());
    }
    app.set(JAVA_LONG, Pmix.inApp("cmd"), argv.get(JAVA_LONG, 0));
    app.set(JAVA_LONG, Pmix.inApp("argv"), argv.address());
    app.set(JAVA_LONG, Pmix.inApp("cwd"), call.allocateFrom(application.directory()).address());
    app.set(JAVA_INT, Pmix.inApp("maxprocs"), application.ranks());
    if (!application.host().isEmpty()) {
      MemorySegment host = call.allocate(Pmix.INFO);
      host.setString(0, Pmix.HOST);
      host.set(JAVA_SHORT, Pmix.INFO_VALUE + Pmix.VALUE_TYPE, Pmix.STRING);
      host.set(
          JAVA_LONG,
          Pmix.INFO_VALUE + Pmix.VALUE_DATA,
          call.allocateFrom(application.host()).address());
      app.set(JAVA_LONG, Pmix.inApp("info"), host.address());
      app.set(JAVA_LONG, Pmix.inApp("ninfo"), 1);
    }
  }

  @Override
  public void abort(int status, String reason) {
    leaving = true;
    System.err.println(Endings.abortReport(rank, status, reason));
    Pmix.PMIx_Abort(status, reason, 0, 0);
  }

  @Override
  public void close() {
    leaving = true;
    Pmix.PMIx_Finalize(0, 0);
  }

  /** Only PRRTE is asked: Open MPI 4's server hangs over another node's ranks. */
  private int[] resolveHosts() {
    int[] found = new int[size];
    Arrays.fill(found, UNKNOWN_HOST);
    MemorySegment out = arena.allocate(JAVA_LONG, 2);
    if (!IS_PRRTE
        || Pmix.PMIx_Resolve_nodes(proc.address(), out.address()) != Pmix.SUCCESS
        || out.get(JAVA_LONG, 0) == 0) {
      return found;
    }
    String[] nodes =
        MemorySegment.ofAddress(out.get(JAVA_LONG, 0))
            .reinterpret(Long.MAX_VALUE)
            .getString(0)
            .split(",", -1);
    Libc.free(out.get(JAVA_LONG, 0));
    for (int node = 0; node < nodes.length; node++) {
      if (Pmix.PMIx_Resolve_peers(
              nodes[node], proc.address(), out.address(), out.address() + Long.BYTES)
          == Pmix.SUCCESS) {
        long bytes = out.get(JAVA_LONG, Long.BYTES) * Pmix.PROC.byteSize();
        MemorySegment procs = MemorySegment.ofAddress(out.get(JAVA_LONG, 0)).reinterpret(bytes);
        for (long at = Pmix.PROC_RANK; at < bytes; at += Pmix.PROC.byteSize()) {
          found[procs.get(JAVA_INT, at)] = node;
        }
        Libc.free(procs.address());
      }
    }
    return found;
  }

  private static synchronized String nextKey() {
    return "jbtl." + round++;
  }

  private void watchServer() {
    Pmix.EventHandler handler =
        () -> {
          if (!leaving) {
            Endings.launcherIsGone(rank);
          }
          // The event is not handed on: this process is on its way out.
        };
    HANDLERS.add(handler);
    Pmix.PMIx_Register_event_handler(lossCodes.address(), 2, 0, 0, handler, 0, 0);
  }

  private void put(String key, byte[] mine, boolean collecting) throws IOException {
    try (Arena call = Arena.ofConfined()) {
      MemorySegment bytes = call.allocate(1L + mine.length);
      bytes.set(JAVA_BYTE, 0, FORMAT);
      MemorySegment.copy(mine, 0, bytes, JAVA_BYTE, 1, mine.length);
      MemorySegment value = call.allocate(Pmix.VALUE);
      value.set(JAVA_SHORT, Pmix.VALUE_TYPE, Pmix.BYTE_OBJECT);
      value.set(JAVA_LONG, Pmix.VALUE_DATA, bytes.address());
      value.set(JAVA_LONG, Pmix.VALUE_SIZE, bytes.byteSize());
      check(Pmix.PMIx_Put(Pmix.GLOBAL, key, value.address()), "PMIx_Put");
      check(Pmix.PMIx_Commit(), "PMIx_Commit");

      MemorySegment collect = call.allocate(Pmix.INFO);
      collect.setString(0, Pmix.COLLECT_DATA);
      collect.set(JAVA_SHORT, Pmix.INFO_VALUE + Pmix.VALUE_TYPE, Pmix.BOOL);
      collect.set(JAVA_BYTE, Pmix.INFO_VALUE + Pmix.VALUE_DATA, (byte) 1);
      check(
          Pmix.PMIx_Fence(0, 0, collecting ? collect.address() : 0, collecting ? 1 : 0),
          "PMIx_Fence");
    }
  }

  private byte[] bytes(int peer, String key) throws IOException {
    MemorySegment value = get(peer, key, Pmix.BYTE_OBJECT);
    if (value == null) {
      throw new IOException("rank " + peer + " published no " + key + "; is it a jbtl program?");
    }
    long data = value.get(JAVA_LONG, Pmix.VALUE_DATA);
    long length = value.get(JAVA_LONG, Pmix.VALUE_SIZE);
    try {
      MemorySegment bytes = MemorySegment.ofAddress(data).reinterpret(length);
      if (length == 0 || bytes.get(JAVA_BYTE, 0) != FORMAT) {
        throw new IOException("rank " + peer + " runs another release of jbtl");
      }
      return bytes.asSlice(1).toArray(JAVA_BYTE);
    } finally {
      Libc.free(data);
      Libc.free(value.address());
    }
  }

  /** Returns -1 if the server has no such number. */
  private int number(int owner, String key) {
    MemorySegment value = get(owner, key, Pmix.UINT32);
    if (value == null) {
      return -1;
    }
    int number = value.get(JAVA_INT, Pmix.VALUE_DATA);
    Libc.free(value.address());
    return number;
  }

  /** Returns a value that the caller frees, if there is one of that type. */
  private synchronized @Nullable MemorySegment get(int owner, String key, short type) {
    proc.set(JAVA_INT, Pmix.PROC_RANK, owner);
    if (Pmix.PMIx_Get(proc.address(), key, 0, 0, result.address()) != Pmix.SUCCESS) {
      return null;
    }
    MemorySegment value =
        MemorySegment.ofAddress(result.get(JAVA_LONG, 0)).reinterpret(Pmix.VALUE.byteSize());
    return value.get(JAVA_SHORT, Pmix.VALUE_TYPE) == type ? value : null;
  }

  private static void check(int status, String call) throws IOException {
    if (status != Pmix.SUCCESS) {
      throw new IOException(
          call + " failed: " + Pmix.PMIx_Error_string(status) + " (" + status + ")");
    }
  }
}
