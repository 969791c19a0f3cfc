package org.jbtl.cli.run;

import java.nio.ByteBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * The job from which the start-up cache is recorded: what most programs do first, and enough long
 * messages for their path to be compiled. Rank 0, whose recording is kept, reaches rank 1 through
 * shared memory and rank 2 over loopback.
 */
public final class TrainingRun {
  private static final int COUNT = 1 << 15;
  private static final int BYTES = COUNT * Double.BYTES;

  /** Enough for the JIT to compile each method on the way. */
  private static final int ROUNDS = 300;

  private TrainingRun() {}

  public static void main(String[] args) throws MPIException {
    System.setProperty(
        "jbtl.mca.btl", "2".equals(System.getenv("JBTL_RANK")) ? "tcp" : "xpmem,tcp");
    System.setProperty("jbtl.mca.btl_tcp_if_include", "127.0.0.0/8");
    System.setProperty("jbtl.mca.btl_xpmem_help_when_oversubscribed", "true");
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    System.out.printf(
        "rank %d is %d on %s%n", rank, ProcessHandle.current().pid(), MPI.getProcessorName());

    int[] number = {rank};
    world.bcast(number, 1, MPI.INT, 0);
    world.allReduce(number, 1, MPI.INT, MPI.SUM);
    for (int other = 1; other < world.getSize(); other++) {
      if (rank == 0 || rank == other) {
        int peer = other - rank;
        world.sendRecv(number, 1, MPI.INT, peer, 0, new int[1], 1, MPI.INT, peer, 0);
        exchange(MPI.newByteBuffer(BYTES), MPI.newByteBuffer(BYTES), peer);
        exchange(ByteBuffer.allocateDirect(BYTES), ByteBuffer.allocateDirect(BYTES), peer);
        exchange(new double[COUNT], new double[COUNT], peer);
      }
    }
    double[] in = new double[COUNT];
    double[] out = new double[COUNT];
    for (int i = 0; i < ROUNDS; i++) {
      world.allReduce(in, out, COUNT, MPI.DOUBLE, MPI.SUM);
    }
    world.barrier();
    MPI.Finalize();
  }

  private static void exchange(Object out, Object in, int peer) throws MPIException {
    Intracomm world = MPI.COMM_WORLD;
    for (int i = 0; i < ROUNDS; i++) {
      Request.waitAll(
          new Request[] {
            world.iRecv(in, COUNT, MPI.DOUBLE, peer, 0),
            world.iSend(out, COUNT, MPI.DOUBLE, peer, 0)
          });
      if (peer == 0) {
        world.recv(in, COUNT, MPI.DOUBLE, peer, 0);
      }
      world.send(out, COUNT, MPI.DOUBLE, peer, 0);
      if (peer != 0) {
        world.recv(in, COUNT, MPI.DOUBLE, peer, 0);
      }
    }
  }
}
