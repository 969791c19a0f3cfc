package org.jbtl.launch;

import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.bootstrap.BootstrapProvider;
import org.jbtl.launch.internal.Singleton;

/** Finds the launcher that started this process. */
public final class Bootstraps implements BootstrapProvider {
  /** For {@link java.util.ServiceLoader}; programs call {@link #detect}. */
  public Bootstraps() {}

  /** Connects to the launcher. The caller closes the result. */
  public static Bootstrap detect() {
    Bootstrap ofThread = InProcessJob.current();
    return ofThread != null ? ofThread : new Singleton();
  }

  @Override
  public Bootstrap connect() {
    return detect();
  }
}
