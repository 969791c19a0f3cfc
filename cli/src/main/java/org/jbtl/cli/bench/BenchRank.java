package org.jbtl.cli.bench;

import java.util.Arrays;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/**
 * The program that each rank of {@code jbtl bench} runs; rank 0 prints a line for each result.
 * Arguments: the seconds for each case, then the cases.
 */
public final class BenchRank {
  private static final int MOST_SAMPLES = 200_000;
  private static final int FEWEST_SAMPLES = 10;

  /** A benchmark's first case also pays for compiling its code. */
  private static final int FIRST_WARM_UP_FACTOR = 5;

  private BenchRank() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    double seconds = Double.parseDouble(args[0]);
    String transport = MPI.btl().endpoint(MPI.COMM_WORLD.getSize() - 1).module().name();
    Case previous = null;
    for (String text : Arrays.asList(args).subList(1, args.length)) {
      Case timed = Case.parse(text);
      boolean first =
          previous == null
              || previous.benchmark() != timed.benchmark()
              || previous.kind() != timed.kind();
      try (Workload workload = timed.prepare(MPI.COMM_WORLD)) {
        workload.validate();
        double stepSeconds = warmUp(workload, first ? FIRST_WARM_UP_FACTOR * seconds : seconds / 2);
        double[] micros =
            new double[(int) Math.clamp(seconds / stepSeconds, FEWEST_SAMPLES, MOST_SAMPLES)];
        sample(workload, micros);
        workload.validate();
        if (MPI.COMM_WORLD.getRank() == 0) {
          System.out.println(Result.of(timed, transport, micros).encode());
        }
      }
      previous = timed;
    }
    MPI.Finalize();
  }

  /** Runs for about {@code seconds}, and returns rank 0's latest time for a step on every rank. */
  private static double warmUp(Workload workload, double seconds) throws MPIException {
    Comm world = MPI.COMM_WORLD;
    double begin = MPI.wtime();
    double[] elapsedAndStep = new double[2];
    for (int steps = 1; elapsedAndStep[0] < seconds; ) {
      double start = MPI.wtime();
      sample(workload, new double[steps]);
      elapsedAndStep[0] = MPI.wtime() - begin;
      elapsedAndStep[1] = (MPI.wtime() - start) / steps;
      world.bcast(elapsedAndStep, 2, MPI.DOUBLE, 0);
      steps =
          (int) Math.clamp(seconds / 10 / elapsedAndStep[1], 1, Math.min(MOST_SAMPLES, 2 * steps));
    }
    return elapsedAndStep[1];
  }

  private static void sample(Workload workload, double[] micros) throws MPIException {
    double nanosPerSample = 1e3 * workload.operationsPerStep();
    MPI.COMM_WORLD.barrier();
    long before = System.nanoTime();
    for (int i = 0; i < micros.length; i++) {
      workload.step();
      long after = System.nanoTime();
      micros[i] = (after - before) / nanosPerSample;
      before = after;
    }
  }
}
