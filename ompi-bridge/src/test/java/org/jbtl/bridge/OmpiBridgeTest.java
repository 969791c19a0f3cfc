package org.jbtl.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class OmpiBridgeTest {
  @Parameter boolean onOpenMpi;

  private static final int SIZE = 4;

  private static String output;

  @BeforeParameterizedClassInvocation
  static void runTheJob(boolean onOpenMpi) throws Exception {
    MpiRun run = MpiRun.of(onOpenMpi, SIZE, BridgeRank.class);
    assertThat(run.status()).as(run.output()).isZero();
    output = run.output();
  }

  @Test
  void runsOnTheLibraryThatWasAskedFor() throws Exception {
    Path library = onOpenMpi ? MpiRun.library() : MpiRun.locationOf(MPI.class);
    assertEveryRank("runs on " + library.toRealPath().toUri().getRawPath());
  }

  @Test
  void gathersContributionsOfAnyLength() {
    assertEveryRank("gathers [[], [1], [2, 2], [3, 3, 3]]");
    assertEveryRank("gathers [[], [], [], []]");
  }

  @Test
  void opensTheBestTransportForTheWorld() {
    for (int rank = 0; rank < SIZE; rank++) {
      assertThat(output)
          .contains(
              "rank %1$d is %1$d of the world, and hears %2$d over xpmem"
                  .formatted(rank, (rank + 3) % SIZE));
    }
  }

  @Test
  void ranksAreThoseOfTheCommunicator() {
    for (int rank = 0; rank < SIZE; rank++) {
      assertThat(output)
          .contains(
              "rank %d is %d of the half, and hears %d over tcp"
                  .formatted(rank, 1 - rank / 2, rank ^ 2));
    }
  }

  @Test
  void refusesANullCommunicatorAndAnIntercommunicator() {
    assertEveryRank("is told: the communicator is COMM_NULL");
    assertEveryRank("is told: an intercommunicator");
  }

  @Test
  void abortEndsTheJobWithItsStatus() throws Exception {
    MpiRun run = MpiRun.of(onOpenMpi, 2, BridgeRank.class, "7");
    assertThat(run.output()).contains("rank 1 aborts the job: as the test asked");
    assertThat(run.status()).as(run.output()).isEqualTo(7);
  }

  private static void assertEveryRank(String says) {
    assertThat(output)
        .contains(IntStream.range(0, SIZE).mapToObj(rank -> "rank " + rank + " " + says).toList());
  }
}
