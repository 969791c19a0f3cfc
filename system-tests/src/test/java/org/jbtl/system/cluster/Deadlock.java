package org.jbtl.system.cluster;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Three ranks, each waiting for something that the others will never do. */
final class Deadlock {
  private Deadlock() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm halo = MPI.COMM_WORLD.dup();
    halo.setName("halo");
    switch (halo.getRank()) {
      case 0 -> halo.recv(new int[1], 1, MPI.INT, 1, 41);
      case 1 -> MPI.COMM_WORLD.sSend(new int[1], 1, MPI.INT, 0, 42);
      default -> halo.barrier();
    }
  }
}
