package org.jbtl.system.cluster;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * On cue, when rank 1 has been stopped, rank 0 sends it more than any buffer holds. Arguments:
 * whether the two have talked before, and the cue.
 */
final class Pause {
  private static final int MESSAGES = 4000;

  private Pause() {}

  public static void main(String[] args) throws MPIException, InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    if (Boolean.parseBoolean(args[0])) {
      world.barrier();
    }
    System.out.println("rank " + rank + " is ready");
    new Cue(args[1]).await();
    int[] message = new int[1000];
    for (int i = 0; i < MESSAGES; i++) {
      if (rank == 0) {
        message[0] = i;
        world.send(message, message.length, MPI.INT, 1, 0);
      } else {
        world.recv(message, message.length, MPI.INT, 0, 0);
        if (message[0] != i) {
          throw new AssertionError("message " + message[0] + " came in place of " + i);
        }
      }
    }
    System.out.println("rank " + rank + " is done");
    MPI.Finalize();
  }
}
