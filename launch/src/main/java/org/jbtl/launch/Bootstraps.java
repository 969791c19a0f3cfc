package org.jbtl.launch;

import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.ProcessBootstrap;

/** Finds the launcher that started this process. */
public final class Bootstraps {
  /** The environment variable that holds {@link Bootstrap#parentPort}. */
  public static final String PARENT_PORT = "JBTL_PARENT_PORT";

  private Bootstraps() {}

  /**
   * Connects to the first of these that is present: the {@link InProcessJob} that runs this thread,
   * a {@link LocalLauncher}, a PMIx server, a PMI-1 server. With none, this process is a job of one
   * rank. Any thread may call this, and the caller closes the result. Until then, an uncaught
   * exception in the calling thread ends the process if the job has other ranks.
   *
   * @throws java.io.UncheckedIOException if there is a launcher but no way to talk to it
   */
  public static Bootstrap detect() {
    Bootstrap ofThread = InProcessJob.current();
    return ofThread != null ? ofThread : ProcessBootstrap.open();
  }
}
