package org.example.btl.unix;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;

class UnixContractTest extends BtlContract {
  @Override
  protected Subject subject() {
    return Subject.named("unix")
        .tinyParameter("btl_unix_buffer_size", "1k")
        .expectCounters("unix_writes", "rma_long_write", "rma_long_read");
  }
}
