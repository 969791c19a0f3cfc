package org.jbtl.launch.internal;

import org.jbtl.btl.internal.Identity;

/** How a rank ends other than in good order, the same under every launcher. */
public final class Endings {
  private Endings() {}

  public static String abortReport(int rank, int status, String reason) {
    return "jbtl: rank "
        + rank
        + " on "
        + Identity.hostName()
        + " aborted the job with status "
        + status
        + ": "
        + reason;
  }

  /** Ends this process, which nothing else would now do. */
  public static void launcherIsGone(int rank) {
    System.err.println("jbtl: rank " + rank + " is ending because its launcher is gone");
    Runtime.getRuntime().halt(1);
  }
}
