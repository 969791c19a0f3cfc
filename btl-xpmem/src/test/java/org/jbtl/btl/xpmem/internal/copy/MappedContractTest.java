package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.Subject;

class MappedContractTest extends MechanismContract {
  @Override
  protected Subject subject() {
    return on("mapped")
        .threadsOnly()
        .expectCounters("mapped_bytes", "native_atomic")
        .forbidCounters("xpmem_bytes", "cma_bytes");
  }
}
