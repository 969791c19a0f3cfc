package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.Subject;

class PipelinedContractTest extends MechanismContract {
  @Override
  protected Subject subject() {
    return on("none")
        .threadsOnly()
        .expectCounters("rma_long_write", "rma_long_read", "rma_atomic")
        .forbidCounters("native_put", "native_get", "native_atomic");
  }
}
