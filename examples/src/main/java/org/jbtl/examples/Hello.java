package org.jbtl.examples;

import mpi.MPI;
import mpi.MPIException;

/** Each rank greets, and together they add up their ranks. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int[] sum = {rank};
    MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
    System.out.println(
        "Hello from rank "
            + rank
            + " of "
            + MPI.COMM_WORLD.getSize()
            + " on "
            + MPI.getProcessorName()
            + "; the ranks add up to "
            + sum[0]);
    MPI.Finalize();
  }
}
