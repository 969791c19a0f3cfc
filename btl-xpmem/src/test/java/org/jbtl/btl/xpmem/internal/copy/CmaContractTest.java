package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.Subject;

class CmaContractTest extends MechanismContract {
  @Override
  protected Subject subject() {
    return on("cma")
        .threadsOnly()
        .expectCounters("cma_bytes")
        .forbidCounters("mapped_bytes", "xpmem_bytes", "native_atomic");
  }
}
