package org.jbtl.btl.testkit;

import org.junit.jupiter.api.Nested;

/** Runs the suite on the transports that lean most on the core. */
class QueueContractTest {
  private static Subject queue(String mode) {
    return Subject.named("queue").threadsOnly().parameter("btl_queue_mode", mode);
  }

  @Nested
  class WithoutRma extends BtlContract {
    @Override
    protected Subject subject() {
      return queue("messages")
          .expectCounters("rma_long_write", "rma_long_read", "rma_atomic")
          .forbidCounters("native_get", "rma_write_by_read_fallback", "rma_bytes_placed");
    }
  }

  @Nested
  class AsAStream extends BtlContract {
    @Override
    protected Subject subject() {
      return queue("stream").expectCounters("rma_bytes_placed", "rma_bytes_sent_in_place");
    }
  }

  @Nested
  class WithGetOnly extends BtlContract {
    @Override
    protected Subject subject() {
      return queue("get")
          .expectCounters("rma_write_by_read", "native_get")
          .forbidCounters("native_put", "rma_long_write", "rma_long_read");
    }
  }

  @Nested
  class WithFailingRegistration extends BtlContract {
    @Override
    protected Subject subject() {
      return queue("unregistered")
          .expectCounters("rma_write_by_read_fallback", "rma_long_write", "rma_long_read")
          .forbidCounters("native_get", "rma_write_by_read");
    }
  }

  @Nested
  class WithGetsHandedBack extends BtlContract {
    @Override
    protected Subject subject() {
      return queue("handback")
          .expectCounters("rma_write_by_read_fallback", "rma_long_write", "rma_long_read")
          .forbidCounters("native_get", "rma_write_by_read");
    }
  }
}
