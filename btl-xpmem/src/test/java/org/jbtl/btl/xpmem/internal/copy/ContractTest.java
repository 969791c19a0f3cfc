package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

/** The contract on each mechanism, with counters that show which one ran. */
class ContractTest {
  private static Subject on(String mechanism) {
    return Subject.named("xpmem")
        .parameter("btl_xpmem_single_copy", mechanism)
        .parameter("btl_xpmem_library", "/nonexistent/libxpmem.so")
        .parameter("btl_xpmem_help_when_oversubscribed", "true")
        .tinyParameter("btl_xpmem_ring_size", "4k")
        .tinyParameter("btl_xpmem_mapped_help_size", "128")
        .tinyParameter("btl_xpmem_help_size", "128")
        .tinyParameter("btl_xpmem_rcache_stale_limit", "1");
  }

  @Nested
  class Auto extends BtlContract {
    @Override
    protected Subject subject() {
      return on("auto")
          .expectCounters("mapped_bytes", "cma_bytes", "native_atomic")
          .forbidCounters("xpmem_bytes");
    }
  }

  @Nested
  class Mapped extends BtlContract {
    @Override
    protected Subject subject() {
      return on("mapped")
          .threadsOnly()
          .expectCounters("mapped_bytes", "native_atomic")
          .forbidCounters("xpmem_bytes", "cma_bytes");
    }
  }

  @Nested
  class Xpmem extends BtlContract {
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

  @Nested
  class CrossMemoryAttach extends BtlContract {
    @Override
    protected Subject subject() {
      return on("cma")
          .threadsOnly()
          .expectCounters("cma_bytes")
          .forbidCounters("mapped_bytes", "xpmem_bytes", "native_atomic");
    }
  }

  @Nested
  class Pipelined extends BtlContract {
    @Override
    protected Subject subject() {
      return on("none")
          .threadsOnly()
          .expectCounters("rma_long_write", "rma_long_read", "rma_atomic")
          .forbidCounters("native_put", "native_get", "native_atomic");
    }
  }
}
