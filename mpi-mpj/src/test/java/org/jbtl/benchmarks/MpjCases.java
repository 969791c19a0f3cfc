package org.jbtl.benchmarks;

import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;

/**
 * Times two ranks, on this library or on MPJ Express; {@code scripts/compare-mpj} runs it on both.
 */
public final class MpjCases {
  private static final int SLICES = 15;
  private static final int WARM_SLICES = 70;
  private static final double SLICE_SECONDS = 0.05;

  private MpjCases() {}

  public static void main(String[] args) {
    MPI.Init(args);
    for (int bytes : new int[] {8, 1024, 1 << 20}) {
      double[] data = new double[bytes / 8];
      double[] sum = new double[data.length];
      time("pingpong-" + bytes, 2, () -> pingPong(data, data.length, MPI.DOUBLE));
      time(
          "allreduce-" + bytes,
          1,
          () -> MPI.COMM_WORLD.Allreduce(data, 0, sum, 0, data.length, MPI.DOUBLE, MPI.SUM));
    }
    Object[] text = {"a short string"};
    double[][] rows = new double[128][1024];
    Object[] whole = {new double[1 << 17]};
    time("object-string", 2, () -> pingPong(text, 1, MPI.OBJECT));
    time("object-rows-1048576", 2, () -> pingPong(rows, rows.length, MPI.OBJECT));
    time("object-array-1048576", 2, () -> pingPong(whole, 1, MPI.OBJECT));
    MPI.Finalize();
  }

  private static void pingPong(Object data, int count, Datatype type) {
    int rank = MPI.COMM_WORLD.Rank();
    for (int hop = 0; hop < 2; hop++) {
      if (hop == rank) {
        MPI.COMM_WORLD.Send(data, 0, count, type, 1 - rank, 0);
      } else {
        MPI.COMM_WORLD.Recv(data, 0, count, type, 1 - rank, 0);
      }
    }
  }

  /** The first slices warm up, and find how many steps fill one. */
  private static void time(String name, int hops, Runnable step) {
    double[] times = new double[WARM_SLICES + SLICES];
    int[] steps = {1};
    for (int slice = 0; slice < times.length; slice++) {
      long start = System.nanoTime();
      for (int i = 0; i < steps[0]; i++) {
        step.run();
      }
      times[slice] = (System.nanoTime() - start) / 1e9 / steps[0];
      steps[0] = (int) Math.max(1, Math.min(10.0 * steps[0], SLICE_SECONDS / times[slice]));
      MPI.COMM_WORLD.Bcast(steps, 0, 1, MPI.INT, 0);
    }
    Arrays.sort(times, WARM_SLICES, times.length);
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.println("= " + name + " " + times[WARM_SLICES + SLICES / 2] * 1e6 / hops);
    }
  }
}
