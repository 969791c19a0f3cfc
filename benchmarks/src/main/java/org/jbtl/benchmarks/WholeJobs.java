package org.jbtl.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.jbtl.cli.bench.Case;
import org.jbtl.cli.bench.Workload;

/**
 * The programs that are measured whole, as {@code cases.c} has them. Rank 0 prints the figure, if
 * it is not the job's time.
 */
public final class WholeJobs {
  private static final int OVERLAP_BYTES = 16 << 20;
  private static final int OVERLAP_SAMPLES = 41;
  private static final int SLEEP_MILLIS = 6000;
  private static final int SETTLE_MILLIS = 2000;

  private final Comm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private long computed = 1;

  private WholeJobs() throws MPIException {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    WholeJobs job = new WholeJobs();
    switch (args[0]) {
      case "mixed" -> mix(Integer.parseInt(args[1]), List.of(args).subList(2, args.length));
      case "overlap" -> job.print(job.exposedPercent());
      case "idle" -> job.print(job.idlePercent());
      case "memory" -> job.print(job.residentMebibytes());
      default -> {}
    }
    MPI.Finalize();
  }

  private static void mix(int rounds, List<String> names) throws MPIException {
    List<Workload> workloads = new ArrayList<>();
    for (String name : names) {
      workloads.add(Case.parse(name).prepare(MPI.COMM_WORLD));
      workloads.getLast().touch(Workload.Touch.EACH_CACHE_LINE);
    }
    for (int round = 0; round < rounds; round++) {
      for (Workload workload : workloads) {
        workload.step();
      }
    }
    for (Workload workload : workloads) {
      workload.close();
    }
  }

  /** Returns how much of a long transfer's time is added to a computation that it runs beside. */
  private double exposedPercent() throws MPIException {
    ByteBuffer data = MPI.newByteBuffer(OVERLAP_BYTES);
    double[] percents = new double[OVERLAP_SAMPLES];
    for (int i = 0; i < percents.length; i++) {
      boolean sends = (rank + i) % 2 == 0;
      double transfer = timeBeside(data, OVERLAP_BYTES, sends, 0);
      double computation = timeBeside(data, 0, sends, OVERLAP_BYTES);
      percents[i] =
          100 * (timeBeside(data, OVERLAP_BYTES, sends, OVERLAP_BYTES) - computation) / transfer;
    }
    return Statistics.median(percents);
  }

  /** Only rank 0 computes, so that two processors leave one to spare. */
  private double timeBeside(ByteBuffer data, int bytes, boolean sends, int work)
      throws MPIException {
    world.barrier();
    double start = MPI.wtime();
    Request request =
        sends
            ? world.iSend(data, bytes, MPI.BYTE, 1 - rank, 0)
            : world.iRecv(data, bytes, MPI.BYTE, 1 - rank, 0);
    if (rank == 0) {
      compute(work);
    }
    request.waitFor();
    return MPI.wtime() - start;
  }

  private void compute(int steps) {
    long state = computed;
    for (int i = 0; i < steps; i++) {
      state ^= state << 13;
      state ^= state >>> 7;
      state ^= state << 17;
    }
    computed = state;
  }

  /** Leaves out the start of the wait, when the JIT still compiles what went before. */
  private double idlePercent() throws MPIException, InterruptedException {
    world.barrier();
    if (rank == 1) {
      Thread.sleep(SLEEP_MILLIS);
      world.send(null, 0, MPI.BYTE, 0, 0);
      return 0;
    }
    CompletableFuture<Duration> before =
        CompletableFuture.supplyAsync(
            WholeJobs::processorTime,
            CompletableFuture.delayedExecutor(SETTLE_MILLIS, TimeUnit.MILLISECONDS));
    world.recv(null, 0, MPI.BYTE, 1, 0);
    return 100.0 * processorTime().minus(before.join()).toMillis() / (SLEEP_MILLIS - SETTLE_MILLIS);
  }

  private static Duration processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private double residentMebibytes() throws MPIException, IOException {
    int ranks = world.getSize();
    world.sendRecv(
        null, 0, MPI.BYTE, (rank + 1) % ranks, 0, null, 0, MPI.BYTE, (rank + ranks - 1) % ranks, 0);
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  private void print(double figure) {
    if (rank == 0) {
      System.out.println("figure: " + (float) figure);
    }
  }
}
