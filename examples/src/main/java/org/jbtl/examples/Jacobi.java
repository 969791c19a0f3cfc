package org.jbtl.examples;

import java.util.Arrays;
import java.util.Locale;
import mpi.CartComm;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;

/**
 * Relaxes the temperature of a square plate whose top edge is hot and whose other edges are cold.
 * Each rank owns a strip of rows, and swaps its outer rows with its neighbours before each sweep.
 * The result does not depend on the number of ranks.
 *
 * <p>Usage: {@code Jacobi [SIZE [SWEEPS]]}.
 */
public final class Jacobi {
  private static final int SWEEPS_PER_CHECK = 10;
  private static final double TOLERANCE = 1e-12;

  private final CartComm strips;
  private final ShiftParms neighbors;
  private final int size;
  private final int rows;
  private final double[] rightNeighbors;

  // The strip, with a border of one point on each side.
  private double[][] current;
  private double[][] previous;

  private Jacobi(CartComm strips, int size) throws MPIException {
    this.strips = strips;
    this.size = size;
    neighbors = strips.shift(0, 1);
    rows = firstRow(strips.getRank() + 1) - firstRow(strips.getRank());
    rightNeighbors = new double[size + 2];
    current = new double[rows + 2][size + 2];
    previous = new double[rows + 2][size + 2];
    if (strips.getRank() == 0) {
      Arrays.fill(current[0], 1);
      Arrays.fill(previous[0], 1);
    }
  }

  /** Runs one rank. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int size = Arguments.positive(args, 0, 512);
    int sweeps = Arguments.positive(args, 1, 2000);
    if (size == 0 || sweeps == 0 || args.length > 2) {
      Arguments.refuse("usage: Jacobi [SIZE [SWEEPS]], both positive whole numbers");
    }
    int[] dims = {Math.min(MPI.COMM_WORLD.getSize(), size)};
    CartComm strips = MPI.COMM_WORLD.createCart(dims, new boolean[] {false}, false);
    if (!strips.isNull()) {
      new Jacobi(strips, size).solve(sweeps);
      strips.free();
    }
    MPI.Finalize();
  }

  private void solve(int limit) throws MPIException {
    double[] change = {Double.POSITIVE_INFINITY};
    int sweeps = 0;
    strips.barrier();
    double start = MPI.wtime();
    while (sweeps < limit && change[0] > TOLERANCE) {
      exchangeHalos();
      sweep();
      if (++sweeps % SWEEPS_PER_CHECK == 0 || sweeps == limit) {
        change[0] = largestChange();
        strips.allReduce(change, 1, MPI.DOUBLE, MPI.MAX);
      }
    }
    double seconds = MPI.wtime() - start;
    double mean = meanAtRoot();
    if (strips.getRank() == 0) {
      System.out.printf(
          Locale.ROOT,
          "%d x %d points, %d sweeps: mean %.12f, last change %.6e%n"
              + "time: %.3f s on %d ranks, %.2f us a sweep%n",
          size,
          size,
          sweeps,
          mean,
          change[0],
          seconds,
          strips.getSize(),
          seconds * 1e6 / sweeps);
    }
  }

  /** At the plate's edges the neighbour is PROC_NULL, which leaves the border as it is. */
  private void exchangeHalos() throws MPIException {
    int above = neighbors.getRankSource();
    int below = neighbors.getRankDest();
    int width = size + 2;
    // Open MPI's jar would overwrite an array even from PROC_NULL, unless the count is 0.
    int top = above == MPI.PROC_NULL ? 0 : width;
    int bottom = below == MPI.PROC_NULL ? 0 : width;
    strips.sendRecv(
        current[rows], bottom, MPI.DOUBLE, below, 0, current[0], top, MPI.DOUBLE, above, 0);
    strips.sendRecv(
        current[1], top, MPI.DOUBLE, above, 0, current[rows + 1], bottom, MPI.DOUBLE, below, 0);
  }

  private void sweep() {
    double[][] next = previous;
    for (int row = 1; row <= rows; row++) {
      System.arraycopy(current[row], 0, next[row], 1, size);
      System.arraycopy(current[row], 2, rightNeighbors, 1, size);
      relax(current[row - 1], current[row + 1], next[row], rightNeighbors);
    }
    previous = current;
    current = next;
  }

  /**
   * Replaces each point's left neighbour with the mean of all four. The JIT uses vector code only
   * if every array has the same index, which is worth the two shifted copies.
   */
  private static void relax(double[] above, double[] below, double[] left, double[] right) {
    for (int i = 1; i < left.length - 1; i++) {
      left[i] = 0.25 * ((above[i] + below[i]) + (left[i] + right[i]));
    }
  }

  private double largestChange() {
    double largest = 0;
    for (int row = 1; row <= rows; row++) {
      double[] now = current[row];
      double[] before = previous[row];
      for (int i = 1; i <= size; i++) {
        double change = Math.abs(now[i] - before[i]);
        if (change > largest) {
          largest = change;
        }
      }
    }
    return largest;
  }

  /** Adds row by row, so that the rounding is the same however the rows are divided. */
  private double meanAtRoot() throws MPIException {
    int first = firstRow(strips.getRank());
    double[] sums = new double[size];
    for (int row = 1; row <= rows; row++) {
      for (int i = 1; i <= size; i++) {
        sums[first + row - 1] += current[row][i];
      }
    }
    strips.reduce(sums, size, MPI.DOUBLE, MPI.SUM, 0);
    double total = 0;
    for (double sum : sums) {
      total += sum;
    }
    return total / size / size;
  }

  private int firstRow(int rank) throws MPIException {
    return (int) ((long) size * rank / strips.getSize());
  }
}
