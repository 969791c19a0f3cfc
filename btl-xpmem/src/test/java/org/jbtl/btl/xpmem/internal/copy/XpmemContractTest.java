package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.AfterEach;

class XpmemContractTest extends MechanismContract {
  @Override
  protected Subject subject() {
    return on("xpmem")
        .parameter("btl_xpmem_library", XpmemModel.library())
        .threadsOnly()
        .expectCounters("xpmem_bytes", "native_atomic", "rcache_hits")
        .forbidCounters("mapped_bytes", "cma_bytes");
  }

  @AfterEach
  void everythingIsReleased() {
    XpmemModel.assertClean();
  }
}
