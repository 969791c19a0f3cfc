package org.jbtl.junit;

import java.nio.file.Path;
import mpi.MPI;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** One rank of a test. Its arguments are the test's unique id, and the {@link FailureFile}. */
final class TestRank implements TestExecutionListener {
  private @Nullable Throwable failure;
  private boolean ran;

  private TestRank() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(new String[0]);
    // Only this dialect has fatal errors, which would end the rank before it could report.
    if (TestRank.class.getResource("/mpi/Cartcomm.class") == null) {
      MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
      MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    }
    TestRank listener = new TestRank();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectUniqueId(args[0]))
                .build(),
            listener);
    Throwable failure =
        listener.failure != null || listener.ran
            ? listener.failure
            : new AssertionError("the test did not run on this rank");
    if (failure != null) {
      new FailureFile(Path.of(args[1])).offer(System.getenv("JBTL_RANK"), failure);
      System.exit(1);
    }
    MPI.Finalize();
    System.exit(0); // whatever threads the test has left
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    ran |= test.isTest();
    failure = failure != null ? failure : result.getThrowable().orElse(null);
  }
}
