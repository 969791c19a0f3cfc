package org.jbtl.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class JacobiTest {
  @Test
  void unevenStripsGiveTheSerialResult() throws InterruptedException {
    String serial = serial(20, 95);
    assertThat(Jobs.run(0, 1, Jacobi.class, "20", "95")).contains(serial);
    assertThat(Jobs.run(0, 3, Jacobi.class, "20", "95")).contains(serial);
  }

  /** By symmetry, the four plates with one hot edge add up to one that is hot all over. */
  @Test
  void settlesAtAQuarterEvenWithMoreRanksThanRows() throws InterruptedException {
    assertThat(Jobs.run(0, 3, Jacobi.class, "2"))
        .anyMatch(line -> line.contains("40 sweeps: mean 0.250000000000"));
  }

  @Test
  void badArgumentsGetTheUsage() throws InterruptedException {
    assertThat(Jobs.run(2, 1, Jacobi.class, "large"))
        .anyMatch(line -> line.startsWith("usage: Jacobi"));
  }

  private static String serial(int size, int sweeps) {
    double[][] plate = new double[size + 2][size + 2];
    Arrays.fill(plate[0], 1);
    double change = 0;
    double total = 0;
    for (int sweep = 0; sweep < sweeps; sweep++) {
      double[][] old = Arrays.stream(plate).map(double[]::clone).toArray(double[][]::new);
      change = 0;
      total = 0;
      for (int y = 1; y <= size; y++) {
        for (int x = 1; x <= size; x++) {
          plate[y][x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4;
          change = Math.max(change, Math.abs(plate[y][x] - old[y][x]));
          total += plate[y][x];
        }
      }
    }
    return String.format(
        Locale.ROOT,
        "%d x %d points, %d sweeps: mean %.12f, last change %.6e",
        size,
        size,
        sweeps,
        total / size / size,
        change);
  }
}
