package org.jbtl.bootstrap;

/**
 * Finds the launcher that started this process. Module {@code org.jbtl.launch} provides the
 * service; {@link org.jbtl.btl.Btl#open()} looks it up.
 */
public interface BootstrapProvider {
  /** Connects to the launcher. The caller closes the result. */
  Bootstrap connect();
}
