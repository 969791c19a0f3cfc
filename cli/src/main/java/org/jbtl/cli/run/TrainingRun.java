package org.jbtl.cli.run;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.cli.bench.Case;
import org.jbtl.cli.bench.Workload;

/**
 * The job from which the start-up cache is recorded: it loads the classes of every common kind of
 * call. Rank 0, whose recording is kept, reaches rank 1 through shared memory and rank 2 over
 * loopback.
 */
public final class TrainingRun {
  private static final String PAIRED =
      "latency-array-8 latency-pooled-64 latency-direct-1024 latency-array-1023 ssend-array-64 anysource-array-64"
          + " probe-array-64 sendrecv-array-64 column-array-256 halo-pooled-64 halo-array-1024 persistent-pooled-64"
          + " put-pooled-64 get-pooled-64 accumulate-pooled-64 fetchop-pooled-8 lock-pooled-64 fence-pooled-64"
          + " barrier-array-8 bcast-array-64 bcast-pooled-1024 gather-array-64 scatter-array-64 reduce-array-64"
          + " allreduce-array-8 allreduce-pooled-64 allreduce-array-1024 iallreduce-pooled-64 scan-array-64"
          + " reducescatter-array-64 allgather-array-64 alltoall-array-64"
          + " latency-array-32768 latency-pooled-131072 latency-direct-131072 latency-array-131072 halo-pooled-32768"
          + " sendrecv-array-131072 rate-pooled-64 posted-pooled-64 unexpected-pooled-64 bcast-array-32768"
          + " allreduce-array-32768 allreduce-array-131072 alltoall-array-32768 accumulate-pooled-8192 split-array-8";

  private static final int ROUNDS = 24;

  private TrainingRun() {}

  public static void main(String[] args) throws MPIException {
    System.setProperty(
        "jbtl.mca.btl", "2".equals(System.getenv("JBTL_RANK")) ? "tcp" : "xpmem,tcp");
    System.setProperty("jbtl.mca.btl_tcp_if_include", "127.0.0.0/8");
    System.setProperty("jbtl.mca.btl_xpmem_help_when_oversubscribed", "true");
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    System.out.printf("rank %d is on %s%n", rank, MPI.getProcessorName());
    run(world, "barrier-array-8 bcast-array-64 allreduce-array-64");
    run(world, "file-array-4096 allreduce-array-262144");
    Intracomm overTcp = world.split(rank == 1 ? MPI.UNDEFINED : 0, rank);
    Intracomm onHost = world.split(rank == 2 ? MPI.UNDEFINED : 0, rank);
    if (rank != 1) {
      run(overTcp, PAIRED);
    }
    if (rank != 2) {
      run(onHost, PAIRED);
    }
    MPI.Finalize();
  }

  private static void run(Intracomm ranks, String cases) throws MPIException {
    for (String name : cases.split(" ", -1)) {
      Workload workload = Case.parse(name).prepare(ranks);
      for (int round = 0; round < ROUNDS; round++) {
        workload.step();
      }
      workload.close();
    }
  }
}
