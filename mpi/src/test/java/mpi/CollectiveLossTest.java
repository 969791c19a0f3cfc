package mpi;

import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;

class CollectiveLossTest {
  private static final int RANKS = 4;
  private static final int VICTIM = 2;

  @Test
  void aDeadRankFailsTheCollectivesThatNeedIt() throws InterruptedException {
    List<String> options = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    String classPath = System.getProperty("java.class.path");
    try (LocalJob job =
        LocalLauncher.java(RANKS, options, classPath, Survivor.class.getName())
            .keepGoing()
            .start()) {
      job.await(Duration.ofMinutes(2));
      assertThat(job.output().lines().filter(line -> line.startsWith("rank ")))
          .as(job::output)
          .containsExactlyInAnyOrder("rank 0: 74 74 74", "rank 1: 74 74 74", "rank 3: 74 74 74");
    }
  }

  /** Prints the error classes of three collectives, which one rank dies without joining. */
  static final class Survivor {
    private Survivor() {}

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
      int me = COMM_WORLD.getRank();
      Intracomm survivors = COMM_WORLD.split(me == VICTIM ? MPI.UNDEFINED : 0, 0);
      if (me == VICTIM) {
        for (int others = 1; others < RANKS; others++) {
          COMM_WORLD.recv(null, 0, MPI.INT, MPI.ANY_SOURCE, 0);
        }
        Runtime.getRuntime().halt(9);
      }
      double[] data = new double[1 << 20];
      Request inFlight = COMM_WORLD.iAllReduce(data, data.length, MPI.DOUBLE, MPI.SUM);
      COMM_WORLD.send(null, 0, MPI.INT, VICTIM, 0);
      int first = errorOf(inFlight::waitFor);
      int second = errorOf(() -> COMM_WORLD.allGather(data, data.length / RANKS, MPI.DOUBLE));
      int third = errorOf(COMM_WORLD::barrier);
      System.out.println("rank " + me + ": " + first + " " + second + " " + third);
      survivors.barrier();
      Runtime.getRuntime().halt(0);
    }

    private static int errorOf(MpiJob.Program call) throws Exception {
      try {
        call.run();
        return MPI.SUCCESS;
      } catch (MPIException e) {
        return e.getErrorClass();
      }
    }
  }
}
