package org.jbtl.system.libfabric;

import java.nio.LongBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.jbtl.btl.Counters;

/**
 * Uses a window and a long message, and prints how the transport carried each. The argument names
 * the counter for the message.
 */
final class NativeOperations {
  private static final int LONGS = 1 << 17;

  private NativeOperations() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int peer = 1 - MPI.COMM_WORLD.getRank();
    LongBuffer data = MPI.newLongBuffer(LONGS).put(0, 5);
    LongBuffer old = MPI.newLongBuffer(LONGS);
    Win win = new Win(MPI.newLongBuffer(LONGS), LONGS, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
    report("lock", "native_atomic", () -> win.lock(MPI.LOCK_SHARED, peer, 0));
    report(
        "short put",
        "rma_injects",
        () -> {
          win.put(new long[] {2}, 1, MPI.LONG, peer, 0, 1, MPI.LONG);
          win.flush(peer);
        });
    report(
        "fetch and add",
        "native_atomic",
        () -> {
          win.fetchAndOp(data, old, MPI.LONG, peer, 0, MPI.SUM);
          win.flush(peer);
        });
    report(
        "compare and swap",
        "native_atomic",
        () -> {
          win.compareAndSwap(old, LongBuffer.wrap(new long[] {7}), data, MPI.LONG, peer, 0);
          win.flush(peer);
        });
    System.out.println("fetched " + old.get(0) + " and " + data.get(0));
    report(
        "long put",
        "native_put",
        () -> {
          win.put(data, LONGS, MPI.LONG, peer, 0, LONGS, MPI.LONG);
          win.flush(peer);
        });
    report(
        "get",
        "native_get",
        () -> {
          win.get(old, LONGS, MPI.LONG, peer, 0, LONGS, MPI.LONG);
          win.flush(peer);
        });
    win.unlock(peer);
    win.free();
    report(
        "long message",
        args[0],
        () ->
            MPI.COMM_WORLD.sendRecv(data, LONGS, MPI.LONG, peer, 0, old, LONGS, MPI.LONG, peer, 0));
    MPI.Finalize();
  }

  private interface Call {
    void make() throws MPIException;
  }

  private static void report(String name, String counter, Call call) throws MPIException {
    Counters counters = MPI.btl().endpoint(1 - MPI.COMM_WORLD.getRank()).counters();
    long before = counters.get(counter);
    call.make();
    System.out.println(name + ": " + (counters.get(counter) - before) + " " + counter);
  }
}
