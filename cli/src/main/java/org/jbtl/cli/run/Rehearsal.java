package org.jbtl.cli.run;

import java.nio.ByteBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** The job from which the start-up cache is recorded: what most programs do first. */
public final class Rehearsal {
  private static final int LONG_MESSAGE = 1 << 15;
  private static final int ROUNDS = 400;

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

    exchange(MPI.newDoubleBuffer(LONG_MESSAGE), MPI.newDoubleBuffer(LONG_MESSAGE), peer);
    exchange(direct(), direct(), peer);
    exchange(new double[LONG_MESSAGE], new double[LONG_MESSAGE], peer);
    world.barrier();
    MPI.Finalize();
  }

  private static void exchange(Object out, Object in, int peer) throws MPIException {
    Intracomm world = MPI.COMM_WORLD;
    for (int i = 0; i < ROUNDS; i++) {
      Request.waitAll(
          new Request[] {
            world.iRecv(in, LONG_MESSAGE, MPI.DOUBLE, peer, 0),
            world.iSend(out, LONG_MESSAGE, MPI.DOUBLE, peer, 0)
          });
      for (int turn = 0; turn < 2; turn++) {
        if (turn == world.getRank()) {
          world.send(out, LONG_MESSAGE, MPI.DOUBLE, peer, 0);
        } else {
          world.recv(in, LONG_MESSAGE, MPI.DOUBLE, peer, 0);
        }
      }
    }
  }

  private static ByteBuffer direct() {
    return ByteBuffer.allocateDirect(LONG_MESSAGE * Double.BYTES);
  }
}
