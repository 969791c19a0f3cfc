package org.jbtl.examples;

import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/** Passes a counter round the ranks, each adding one. Argument: the number of laps (default 10). */
public final class Ring {
  private static final int TAG = 1;

  private Ring() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    int next = (rank + 1) % world.getSize();
    int previous = Math.floorMod(rank - 1, world.getSize());
    int laps = args.length > 0 ? Integer.parseInt(args[0]) : 10;
    int[] hops = {0};
    for (int lap = 0; lap < laps; lap++) {
      if (rank != 0) {
        world.recv(hops, 1, MPI.INT, previous, TAG);
      }
      hops[0]++;
      world.send(hops, 1, MPI.INT, next, TAG);
      if (rank == 0) {
        world.recv(hops, 1, MPI.INT, previous, TAG);
      }
    }
    if (rank == 0) {
      System.out.println("The counter made " + hops[0] + " hops in " + laps + " laps");
    }
    MPI.Finalize();
  }
}
