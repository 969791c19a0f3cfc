package org.jbtl.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.cli.bench.Case;
import org.jbtl.cli.bench.Workload;

/**
 * Runs the workloads of {@code jbtl bench} a slice at a time, as {@code cases.c} does. Between
 * slices each rank sleeps on its pipe. Arguments: the pipes' directory, and {@code single} or
 * {@code multiple}.
 */
public final class SliceRank {
  private SliceRank() {}

  public static void main(String[] args) throws IOException, MPIException {
    MPI.InitThread(args, args[1].equals("multiple") ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
    int rank = MPI.COMM_WORLD.getRank();
    try (BufferedReader orders = Files.newBufferedReader(Path.of(args[0], "orders" + rank));
        PrintStream times =
            new PrintStream(Files.newOutputStream(Path.of(args[0], "times")), true, UTF_8)) {
      for (String order = orders.readLine(); order != null; ) {
        String name = order.substring(0, order.indexOf(' '));
        try (Workload workload = Case.parse(name).prepare(MPI.COMM_WORLD)) {
          workload.touch(Workload.Touch.EACH_CACHE_LINE);
          for (; order != null && order.startsWith(name + ' '); order = orders.readLine()) {
            int steps = Integer.parseInt(order.substring(name.length() + 1));
            var _ = time(workload, steps / 4);
            long nanos = time(workload, steps);
            if (rank == 0) {
              times.println(nanos / workload.operationsPerStep());
            }
          }
          workload.validate();
        }
      }
    }
    MPI.Finalize();
  }

  private static long time(Workload workload, int steps) throws MPIException {
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) {
      workload.step();
    }
    MPI.COMM_WORLD.barrier();
    return System.nanoTime() - start;
  }
}
