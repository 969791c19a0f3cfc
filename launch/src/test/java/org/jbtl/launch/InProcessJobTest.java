package org.jbtl.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.jbtl.bootstrap.Bootstrap;
import org.junit.jupiter.api.Test;

class InProcessJobTest {
  private static final Duration DEADLINE = Duration.ofSeconds(60);

  @Test
  void ranksAndTheirThreadsFindTheirBootstrap() {
    InProcessJob.run(
        5,
        DEADLINE,
        bootstrap -> {
          FutureTask<Bootstrap> found = new FutureTask<>(Bootstraps::detect);
          new Thread(found).start();
          assertThat(found.get()).isSameAs(bootstrap);
          SampleRank.gatherAndCheck(bootstrap);
        });
  }

  @Test
  void aProcessWithNoLauncherIsAJobOfOne() {
    try (Bootstrap alone = Bootstraps.detect()) {
      assertThat(alone.size()).isEqualTo(1);
      SampleRank.gatherAndCheck(alone);
    }
  }

  @Test
  void theFirstFailureIsThrownWhileOthersStillWait() {
    IOException failure = new IOException("no luck");
    InProcessJob.Rank body =
        bootstrap -> {
          if (bootstrap.rank() == 1) {
            throw failure;
          }
          Thread.sleep(DEADLINE);
        };
    assertThatThrownBy(() -> InProcessJob.run(2, DEADLINE, body)).hasCause(failure);
  }

  @Test
  void anAbortCarriesItsStatusAndReason() {
    assertThatThrownBy(() -> InProcessJob.run(1, DEADLINE, rank -> rank.abort(9, "enough")))
        .isInstanceOfSatisfying(
            InProcessJob.Aborted.class, aborted -> assertThat(aborted.status()).isEqualTo(9))
        .hasMessageContaining("enough");
  }

  @Test
  void aDeadlineShowsEveryRank() {
    assertThatThrownBy(
            () -> InProcessJob.run(2, Duration.ofMillis(20), _ -> Thread.sleep(DEADLINE)))
        .hasMessageContainingAll("within 20 ms", "rank-0:", "rank-1:");
  }

  @Test
  void noRankWaitsForOneThatHasLeft() {
    var ranks = InProcessJob.bootstraps(2);
    ranks.get(1).close();
    assertThatThrownBy(() -> ranks.get(0).allGather(new byte[1]))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessage("rank 1 has left the job");
  }
}
