package org.jbtl.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.launch.InProcessJob;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

class MpiTestTest {
  private int rank = -1;

  /** Run only by the tests below. */
  static class Failing {
    @MpiTest(ranks = 3)
    void assertion() throws MPIException {
      assertThat(MPI.COMM_WORLD.getRank()).as("the rank").isNotEqualTo(1);
      MPI.COMM_WORLD.barrier();
    }

    @MpiTest(ranks = 1, timeoutSeconds = 1)
    void deadline() throws InterruptedException {
      Thread.sleep(600_000);
    }

    @MpiTest(ranks = 1)
    void assumption() {
      assumeTrue(MPI.COMM_WORLD.isNull(), "no such device");
    }
  }

  @BeforeEach
  void findRank() throws MPIException {
    rank = MPI.isInitialized() ? MPI.COMM_WORLD.getRank() : -1;
  }

  @MpiTest(
      ranks = 3,
      jvmOptions = {"-Dgreeting=hello", "-XX:TieredStopAtLevel=1"})
  void everyRankRunsTheMethodAfterItsSetUp(@TempDir Path directory) throws MPIException {
    assertThat(MPI.COMM_WORLD.allGatherObjects(System.getProperty("greeting") + rank))
        .containsExactly("hello0", "hello1", "hello2");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void theFailingRanksAssertionAndTraceAreReported() {
    Throwable failure = outcomeOf("assertion").getThrowable().orElseThrow();
    assertThat(failure).hasMessageStartingWith("rank 1 failed").hasMessageContaining("[the rank]");
    assertThat(failure.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("assertion"));
  }

  @Test
  void theDeadlineEndsTheRanks() {
    assertThat(outcomeOf("deadline").getThrowable().orElseThrow())
        .hasMessageContaining("did not finish within 1000 ms");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void aFailedAssumptionSkipsTheTest() {
    assertThat(outcomeOf("assumption").getStatus()).isEqualTo(TestExecutionResult.Status.ABORTED);
  }

  @Test
  void initInsideAJobOfThreadsIsRefusedAtOnce() {
    assertThatThrownBy(
            () -> InProcessJob.run(2, Duration.ofSeconds(60), _ -> MPI.Init(new String[0])))
        .rootCause()
        .hasMessageContaining("@MpiTest");
  }

  private static TestExecutionResult outcomeOf(String method) {
    List<TestExecutionResult> results = new ArrayList<>();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(Failing.class, method))
                .build(),
            new TestExecutionListener() {
              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                results.add(result);
              }
            });
    return results.getFirst();
  }
}
