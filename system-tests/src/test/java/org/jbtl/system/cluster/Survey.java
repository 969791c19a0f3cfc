package org.jbtl.system.cluster;

import java.nio.IntBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Every pair of ranks exchanges short and long messages, and checks them. */
final class Survey {
  private static final int LONG = 400_000;

  private Survey() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    int size = world.getSize();
    IntBuffer out = MPI.newIntBuffer(LONG);
    for (int i = 0; i < LONG; i++) {
      out.put(i, i * size + rank);
    }
    for (int count : new int[] {1, LONG}) {
      for (int step = 0; step < size; step++) {
        int source = (rank + size - step) % size;
        IntBuffer in = MPI.newIntBuffer(count);
        world.sendRecv(out, count, MPI.INT, (rank + step) % size, 0, in, count, MPI.INT, source, 0);
        for (int i = 0; i < count; i++) {
          if (in.get(i) != i * size + source) {
            throw new AssertionError("element " + i + " from rank " + source + " is " + in.get(i));
          }
        }
      }
    }
    int[] sum = {rank};
    world.allReduce(sum, 1, MPI.INT, MPI.SUM);
    System.out.println("rank " + rank + " on " + MPI.getProcessorName() + " has sum " + sum[0]);
    MPI.Finalize();
  }
}
