package org.jbtl.launch.internal;

import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.bootstrap.BootstrapProvider;
import org.jbtl.launch.Bootstraps;

/** Offers {@link Bootstraps#detect} as a service. */
public final class DetectingProvider implements BootstrapProvider {
  @Override
  public Bootstrap connect() {
    return Bootstraps.detect();
  }
}
