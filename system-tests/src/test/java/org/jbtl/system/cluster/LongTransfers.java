package org.jbtl.system.cluster;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Sends, puts and gets 16 MiB, checks it, and prints each rate. Argument: the repetitions. */
final class LongTransfers {
  private static final int COUNT = 4 << 20;

  private LongTransfers() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    IntBuffer memory = MPI.newIntBuffer(COUNT);
    Win window = new Win(memory, COUNT, 1, MPI.INFO_NULL, world);
    int[] data = new int[COUNT];
    for (int round = 0; round < Integer.parseInt(args[0]); round++) {
      int seed = 3 * round;
      Arrays.setAll(data, i -> i * 7 + seed);
      window.fence(0);
      long start = System.nanoTime();
      if (rank == 0) {
        // The short message must not overtake the long one.
        Request.waitAll(
            new Request[] {
              world.iSend(data, COUNT, MPI.INT, 1, 0), world.iSend(data, 1, MPI.INT, 1, 0)
            });
      } else {
        world.recv(memory, COUNT, MPI.INT, 0, 0);
        world.recv(new int[1], 1, MPI.INT, 0, 0);
      }
      report("send", window, start);
      check(rank == 0 || memory.equals(IntBuffer.wrap(data)));
      Arrays.setAll(data, i -> i * 7 + seed + 1);
      window.fence(0);
      start = System.nanoTime();
      if (rank == 0) {
        window.put(data, COUNT, MPI.INT, 1, 0, COUNT, MPI.INT);
      }
      report("put", window, start);
      start = System.nanoTime();
      if (rank == 0) {
        window.get(memory, COUNT, MPI.INT, 1, 0, COUNT, MPI.INT);
      }
      report("get", window, start);
      check(memory.equals(IntBuffer.wrap(data)));
    }
    window.free();
    MPI.Finalize();
  }

  private static void report(String what, Win window, long start) throws MPIException {
    window.fence(0);
    if (MPI.COMM_WORLD.getRank() == 0) {
      System.out.println(
          what + " " + Integer.SIZE * 1000L * COUNT / (System.nanoTime() - start) + " Mbit/s");
    }
  }

  private static void check(boolean intact) {
    if (!intact) {
      throw new AssertionError("the data differs");
    }
  }
}
