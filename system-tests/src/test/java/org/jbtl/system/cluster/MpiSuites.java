package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import mpi.RankProcesses;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs the suites of package {@code mpi} for messages, collectives, windows and files, with ranks
 * as processes.
 */
public final class MpiSuites {
  private static final int FEWEST_TESTS = 40;

  private MpiSuites() {}

  /** Takes the words that precede each rank's {@code java}. */
  public static void assertPass(IntFunction<List<String>> prefix) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    try (RankProcesses _ = new RankProcesses(prefix)) {
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(DiscoverySelectors.selectPackage("mpi"))
                  .filters(TagFilter.includeTags(RankProcesses.TAG))
                  .build(),
              listener,
              new Timing());
    }
    TestExecutionSummary summary = listener.getSummary();
    StringWriter failures = new StringWriter();
    summary.printFailuresTo(new PrintWriter(failures), 4);
    assertThat(summary.getTotalFailureCount()).as(failures::toString).isZero();
    assertThat(summary.getTestsSucceededCount())
        .isEqualTo(summary.getTestsFoundCount())
        .isGreaterThan(FEWEST_TESTS);
  }

  /**
   * Returns the words that run a command with parameters, each written "name=value", and further
   * variables.
   */
  public static List<String> environment(List<String> settings, String... variables) {
    List<String> words = new ArrayList<>(List.of("env"));
    settings.forEach(setting -> words.add("JBTL_MCA_" + setting));
    words.addAll(List.of(variables));
    return words;
  }

  /** Names the tests that are slow, or fail, as they end. */
  private static final class Timing implements TestExecutionListener {
    private long started;

    @Override
    public void executionStarted(TestIdentifier test) {
      started = System.nanoTime();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      long millis = (System.nanoTime() - started) / 1_000_000;
      if (test.isTest() && (millis > 1000 || result.getThrowable().isPresent())) {
        System.out.println(
            test.getLegacyReportingName()
                + ": "
                + result.getStatus()
                + " in "
                + millis
                + " ms"
                + result.getThrowable().map(failure -> "\n" + failure).orElse(""));
      }
    }
  }
}
