package org.jbtl.launch.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jbtl.btl.internal.Identity;

/** How a rank ends other than in good order, the same under every launcher. */
public final class Endings {
  private Endings() {}

  public static String abortReport(int rank, int status, String reason) {
    return "jbtl: " + describe(rank) + " aborted the job with status " + status + ": " + reason;
  }

  public static UncheckedIOException cannotGather(int rank, IOException cause) {
    return new UncheckedIOException(
        "rank " + rank + " cannot wait for the others: " + cause.getMessage(), cause);
  }

  /** Ends this process, which nothing else would now do. */
  public static void launcherIsGone(int rank) {
    System.err.println("jbtl: rank " + rank + " is ending because its launcher is gone");
    Runtime.getRuntime().halt(1);
  }

  static String describe(int rank) {
    return "rank "
        + rank
        + " on "
        + Identity.hostName()
        + " (pid "
        + ProcessHandle.current().pid()
        + ")";
  }
}
