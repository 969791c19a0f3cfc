package org.jbtl.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.cli.bench.Case;

/** A running {@link SliceRank} or {@code cases.c}, and the named pipes that drive it. */
final class SlicedJob implements AutoCloseable {
  private static final double SLICE_NANOS = 10e6;

  private final List<RandomAccessFile> orders = new ArrayList<>();
  private final RandomAccessFile times;
  private final Process process;

  SlicedJob(List<String> command, int ranks, String threadLevel, Path parent)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(parent, "job");
    for (int rank = 0; rank < ranks; rank++) {
      orders.add(pipe(folder.resolve("orders" + rank)));
    }
    times = pipe(folder.resolve("times"));
    List<String> whole = new ArrayList<>(command);
    whole.addAll(List.of(folder.toString(), threadLevel));
    process = Commands.prepare(whole).inheritIO().start();
    var _ = process.onExit().thenRun(this::endTimes);
    var _ = nanosPerOperation(Case.parse("barrier-array-8"), 1);
  }

  double nanosPerOperation(Case timed, int steps) throws IOException {
    for (RandomAccessFile pipe : orders) {
      pipe.write((timed.name() + " " + steps + "\n").getBytes(UTF_8));
    }
    String line = times.readLine();
    if (line == null || line.isEmpty()) {
      throw new IOException("a job failed on " + timed.name());
    }
    return Double.parseDouble(line) / steps;
  }

  /** Runs a case for a while, and returns the steps that fill a slice. */
  int warmUp(Case timed, double seconds) throws IOException {
    long end = System.nanoTime() + (long) (seconds * 1e9);
    for (int steps = 1; ; ) {
      long start = System.nanoTime();
      var _ = nanosPerOperation(timed, steps);
      long now = System.nanoTime();
      int fitting = (int) Math.clamp(SLICE_NANOS * steps / (double) (now - start), 1, 16.0 * steps);
      if (now - end > 0 && fitting < 2 * steps) {
        return fitting;
      }
      steps = fitting;
    }
  }

  @Override
  public void close() throws IOException {
    for (RandomAccessFile pipe : orders) {
      pipe.close();
    }
    int status = process.onExit().join().exitValue();
    times.close();
    if (status != 0) {
      throw new IOException("a job ended with status " + status);
    }
  }

  /** The pipe is open for writing here too, so its reader would never see the job's end. */
  private void endTimes() {
    try {
      times.write('\n');
    } catch (IOException closed) {
      // Then nobody is reading it.
    }
  }

  private static RandomAccessFile pipe(Path path) throws IOException, InterruptedException {
    var _ = Commands.run(List.of("mkfifo", path.toString()));
    return new RandomAccessFile(path.toFile(), "rw");
  }
}
