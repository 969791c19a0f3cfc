package org.jbtl.system.cluster;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * On cue, when the link has been cut, rank 0 sends and rank 1 receives; so one has data in flight
 * and the other has none. Arguments: whether the two have talked before, and the cue.
 */
final class Outage {
  private Outage() {}

  public static void main(String[] args) throws MPIException, InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    world.setErrhandler(MPI.ERRORS_RETURN);
    if (Boolean.parseBoolean(args[0])) {
      world.barrier();
    }
    System.out.println("rank " + rank + " is ready");
    new Cue(args[1]).await();
    try {
      if (rank == 0) {
        world.sSend(new int[100], 100, MPI.INT, 1, 0);
      } else {
        world.recv(new int[100], 100, MPI.INT, 0, 0);
      }
    } catch (MPIException e) {
      System.out.println("rank " + rank + " threw: " + e.getMessage());
    }
  }
}
