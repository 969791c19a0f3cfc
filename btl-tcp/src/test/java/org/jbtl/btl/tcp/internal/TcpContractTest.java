package org.jbtl.btl.tcp.internal;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;

class TcpContractTest extends BtlContract {
  @Override
  protected Subject subject() {
    return Subject.named("tcp")
        .tinyParameter("btl_tcp_endpoint_cache", "256")
        .tinyParameter("btl_tcp_copy_limit", "0")
        .tinyParameter("btl_tcp_direct_poll_limit", "0")
        .tinyParameter("btl_tcp_sndbuf", "8k")
        .allocatesPer("gathered_writes", 48) // inside the JDK
        .expectCounters("gathered_writes");
  }
}
