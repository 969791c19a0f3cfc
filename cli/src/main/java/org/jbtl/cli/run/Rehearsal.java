package org.jbtl.cli.run;

import java.nio.DoubleBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** The job from which the start-up cache is recorded: what most programs do first. */
public final class Rehearsal {
  private static final int LONG_MESSAGE = 1 << 16;

  private Rehearsal() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int peer = world.getSize() - 1 - world.getRank();
    System.out.printf("rank %d on %s%n", world.getRank(), MPI.getProcessorName());

    int[] number = {world.getRank()};
    world.send(number, 1, MPI.INT, peer, 0);
    world.recv(number, 1, MPI.INT, peer, 0);
    world.bcast(number, 1, MPI.INT, 0);
    world.allReduce(number, 1, MPI.INT, MPI.SUM);

    DoubleBuffer out = MPI.newDoubleBuffer(LONG_MESSAGE);
    DoubleBuffer in = MPI.newDoubleBuffer(LONG_MESSAGE);
    Request.waitAll(
        new Request[] {
          world.iRecv(in, LONG_MESSAGE, MPI.DOUBLE, peer, 0),
          world.iSend(out, LONG_MESSAGE, MPI.DOUBLE, peer, 0)
        });
    world.barrier();
    MPI.Finalize();
  }
}
