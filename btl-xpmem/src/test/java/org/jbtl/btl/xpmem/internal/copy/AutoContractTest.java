package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.Subject;

class AutoContractTest extends MechanismContract {
  @Override
  protected Subject subject() {
    return on("auto")
        .expectCounters("mapped_bytes", "cma_bytes", "native_atomic")
        .forbidCounters("xpmem_bytes");
  }
}
