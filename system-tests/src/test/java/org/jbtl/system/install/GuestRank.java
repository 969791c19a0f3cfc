package org.jbtl.system.install;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi.MPI;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.Bootstraps;

/** A rank that puts another project's launcher to work, and then ends as its argument says. */
final class GuestRank {
  private static final int LONG_PART = 20_000;

  private GuestRank() {}

  public static void main(String[] args) throws Exception {
    try (Bootstrap bootstrap = Bootstraps.detect()) {
      List<byte[]> parts = bootstrap.allGather(part(bootstrap.rank()));
      for (int rank = 0; rank < bootstrap.size(); rank++) {
        if (!Arrays.equals(parts.get(rank), part(rank))) {
          throw new AssertionError("wrong part from rank " + rank);
        }
      }
      MPI.Init(args);
      int[] sum = {bootstrap.rank() + 1};
      MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
      System.out.println(
          "rank %d of program %d has sum %d, and %s"
              .formatted(bootstrap.rank(), bootstrap.applicationNumber(), sum[0], overflow()));
      if (args[0].equals("abort") && bootstrap.rank() == 1) {
        MPI.COMM_WORLD.abort(7);
      } else if (!args[0].equals("finish")) {
        Thread.sleep(Duration.ofMinutes(10));
      }
      MPI.Finalize();
    }
  }

  /** Rank 0's is empty, and the others' are longer than any value of PMI-1. */
  private static byte[] part(int rank) {
    byte[] part = new byte[LONG_PART * rank];
    new Random(rank).nextBytes(part);
    return part;
  }

  /** The JVM finds a stack overflow by SIGSEGV, so this crashes if a library took that signal. */
  private static String overflow() {
    try {
      return "reached depth " + descend(0);
    } catch (StackOverflowError expected) {
      return "signals work";
    }
  }

  private static long descend(long depth) {
    return depth < 0 ? 0 : 1 + descend(depth + 1);
  }
}
