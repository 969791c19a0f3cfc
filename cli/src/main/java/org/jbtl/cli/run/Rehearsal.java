package org.jbtl.cli.run;

import java.nio.ByteBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * The two-rank job from which the start-up cache is recorded, with the JIT's profiles. It takes
 * every common path, so that the library is compiled once and for all: a path that the profile
 * lacks throws the compiled code away when a program first takes it.
 */
public final class Rehearsal {
  private static final int ROUNDS = 60;
  private static final int WINDOW = 64;
  private static final int LONGEST = 2 << 20;
  private static final int[] SIZES = {0, 8, 40, 1024, 16384, 262144, LONGEST};
  private static final int BYTES_PER_STEP = 1 << 18;
  private static final int MOST_REPEATS = 40;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int peer = 1 - rank;
  private final Object[] buffers = {
    MPI.newByteBuffer(LONGEST), ByteBuffer.allocateDirect(LONGEST), new byte[LONGEST]
  };
  private final double[] values = new double[LONGEST / Double.BYTES];
  private final double[] sums = new double[values.length];
  private final Request[] requests = new Request[WINDOW];

  private Rehearsal() throws MPIException {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Rehearsal rehearsal = new Rehearsal();
    System.out.printf("rank %d on %s%n", rehearsal.rank, MPI.getProcessorName());
    for (int round = 0; round < ROUNDS; round++) {
      for (int size : SIZES) {
        int repeats = Math.clamp(BYTES_PER_STEP / (size + 1), 1, MOST_REPEATS);
        for (int i = 0; i < repeats; i++) {
          rehearsal.pingPong(size);
          rehearsal.collectives(size / Double.BYTES);
        }
      }
      for (int i = 0; i < MOST_REPEATS / 4; i++) {
        rehearsal.burst((round + i) % 2);
      }
    }
    MPI.Finalize();
  }

  private void pingPong(int size) throws MPIException {
    for (Object buffer : buffers) {
      if (rank == 1) {
        world.recv(buffer, size, MPI.BYTE, peer, 0);
      }
      world.send(buffer, size, MPI.BYTE, peer, 0);
      if (rank == 0) {
        world.recv(buffer, size, MPI.BYTE, peer, 0);
      }
    }
  }

  private void collectives(int count) throws MPIException {
    world.sendRecv(values, count, MPI.DOUBLE, peer, 0, sums, count, MPI.DOUBLE, peer, 0);
    world.allReduce(values, sums, count, MPI.DOUBLE, MPI.SUM);
    world.bcast(new int[1], 1, MPI.INT, count % 2);
    world.barrier();
  }

  private void burst(int sender) throws MPIException {
    for (int i = 0; i < WINDOW; i++) {
      ByteBuffer buffer = (ByteBuffer) buffers[i % 2];
      requests[i] =
          rank == sender
              ? world.iSend(buffer, Long.BYTES, MPI.BYTE, peer, 0)
              : world.iRecv(buffer, Long.BYTES, MPI.BYTE, peer, 0);
    }
    Request.waitAll(requests);
    for (Request request : requests) {
      request.free();
    }
  }
}
