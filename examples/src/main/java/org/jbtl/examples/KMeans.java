package org.jbtl.examples;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.examples.csv.NumberStyle;
import org.jbtl.examples.csv.Table;

/**
 * Sorts the rows of a CSV file into clusters by Lloyd's algorithm. Rank 0 reads the file and
 * scatters the rows; in each round every rank adds up its share, and an allreduce moves the
 * centres.
 *
 * <p>Usage: {@code KMeans FILE K [--columns A,B,...] [--decimal point|comma]}.
 */
public final class KMeans {
  private static final String USAGE =
      "usage: KMeans FILE K [--columns A,B,...] [--decimal point|comma]";
  private static final int MOST_ROUNDS = 500;
  private static final MathContext SHOWN = new MathContext(6);

  private final Intracomm world = MPI.COMM_WORLD;
  private final int clusters;
  private final int width;
  private final double[] centres;
  private final double[] points;
  private final int[] assigned;
  private final long[] sizes;

  private KMeans(int clusters, int rows, int width, double[] table) throws MPIException {
    this.clusters = clusters;
    this.width = width;
    int ranks = world.getSize();
    int[] counts = new int[ranks];
    int[] starts = new int[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      starts[rank] = (int) ((long) rows * rank / ranks) * width;
      counts[rank] = (int) ((long) rows * (rank + 1) / ranks) * width - starts[rank];
    }
    points = new double[counts[world.getRank()]];
    world.scatterv(table, counts, starts, MPI.DOUBLE, points, points.length, MPI.DOUBLE, 0);
    centres = new double[clusters * width];
    if (world.getRank() == 0) {
      chooseFirstCentres(table);
    }
    world.bcast(centres, centres.length, MPI.DOUBLE, 0);
    assigned = new int[points.length / width];
    Arrays.fill(assigned, -1);
    sizes = new long[clusters];
  }

  /** Runs one rank. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int clusters = Arguments.positive(args, 1, 0);
    Table table = null;
    String problem = "";
    if (MPI.COMM_WORLD.getRank() == 0) {
      try {
        table = read(args, clusters);
      } catch (IOException | IllegalArgumentException e) {
        problem = String.valueOf(e.getMessage());
      }
    }
    int[] shape = table == null ? new int[2] : new int[] {table.rows(), table.columns().size()};
    MPI.COMM_WORLD.bcast(shape, shape.length, MPI.INT, 0);
    if (shape[0] == 0) {
      Arguments.refuse(problem);
    }
    KMeans means =
        new KMeans(clusters, shape[0], shape[1], table == null ? new double[0] : table.values());
    int rounds = 1;
    boolean settled = means.round();
    for (; !settled && rounds < MOST_ROUNDS; rounds++) {
      settled = means.round();
    }
    if (table != null) {
      table.notes().forEach(System.err::println);
      System.out.println(
          table.rows()
              + " rows, "
              + (settled ? "settled" : "still moving")
              + " after "
              + rounds
              + " rounds");
      means.print(table.columns());
    }
    MPI.Finalize();
  }

  private static Table read(String[] args, int clusters) throws IOException {
    if (clusters == 0 || args.length % 2 != 0) {
      throw new IllegalArgumentException(USAGE);
    }
    List<String> columns = new ArrayList<>();
    NumberStyle style = null;
    for (int i = 2; i < args.length; i += 2) {
      switch (args[i].equals("--decimal") ? args[i] + " " + args[i + 1] : args[i]) {
        case "--columns" -> columns.addAll(List.of(args[i + 1].split(",", -1)));
        case "--decimal point" -> style = NumberStyle.POINT;
        case "--decimal comma" -> style = NumberStyle.COMMA;
        default -> throw new IllegalArgumentException(USAGE);
      }
    }
    Table table = Table.read(Path.of(args[0]), columns, style);
    if (table.rows() < clusters) {
      throw new IOException(
          args[0] + ": " + table.rows() + " complete rows cannot make " + clusters + " clusters");
    }
    return table;
  }

  /** Starts with the first row, and keeps adding the row that is farthest from all centres. */
  private void chooseFirstCentres(double[] table) {
    double[] nearest = new double[table.length / width];
    Arrays.fill(nearest, Double.POSITIVE_INFINITY);
    int farthest = 0;
    for (int cluster = 0; cluster < clusters; cluster++) {
      System.arraycopy(table, farthest * width, centres, cluster * width, width);
      farthest = 0;
      for (int row = 0; row < nearest.length; row++) {
        nearest[row] = Math.min(nearest[row], squaredDistance(table, row, cluster));
        if (nearest[row] > nearest[farthest]) {
          farthest = row;
        }
      }
    }
  }

  /** Moves each centre to the mean of the rows nearest to it; returns whether no row moved. */
  private boolean round() throws MPIException {
    double[] sums = new double[centres.length];
    boolean[] settled = {true};
    Arrays.fill(sizes, 0);
    for (int row = 0; row < assigned.length; row++) {
      int cluster = nearestCluster(row);
      settled[0] &= assigned[row] == cluster;
      assigned[row] = cluster;
      sizes[cluster]++;
      for (int i = 0; i < width; i++) {
        sums[cluster * width + i] += points[row * width + i];
      }
    }
    world.allReduce(sums, sums.length, MPI.DOUBLE, MPI.SUM);
    world.allReduce(sizes, sizes.length, MPI.LONG, MPI.SUM);
    world.allReduce(settled, 1, MPI.BOOLEAN, MPI.LAND);
    for (int i = 0; i < centres.length; i++) {
      if (sizes[i / width] > 0) {
        centres[i] = sums[i] / sizes[i / width];
      }
    }
    return settled[0];
  }

  private int nearestCluster(int row) {
    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int cluster = 0; cluster < clusters; cluster++) {
      double distance = squaredDistance(points, row, cluster);
      if (distance < least) {
        least = distance;
        best = cluster;
      }
    }
    return best;
  }

  private double squaredDistance(double[] table, int row, int cluster) {
    double sum = 0;
    for (int i = 0; i < width; i++) {
      double difference = table[row * width + i] - centres[cluster * width + i];
      sum += difference * difference;
    }
    return sum;
  }

  private void print(List<String> columns) {
    for (int cluster = 0; cluster < clusters; cluster++) {
      StringJoiner line = new StringJoiner(", ", sizes[cluster] + " rows around ", "");
      for (int i = 0; i < width; i++) {
        BigDecimal value = BigDecimal.valueOf(centres[cluster * width + i]).round(SHOWN);
        line.add(columns.get(i) + " = " + value.stripTrailingZeros().toPlainString());
      }
      System.out.println(line);
    }
  }
}
