package org.jbtl.system.guest;

import org.jbtl.system.cluster.MpiSuites;
import org.junit.jupiter.api.Test;

/** The MPI suites on a real driver. */
class SuitesCheck {
  @Test
  void theSuitesPass() {
    MpiSuites.assertPass(_ -> MpiSuites.environment(Driver.chosen().settings));
  }
}
