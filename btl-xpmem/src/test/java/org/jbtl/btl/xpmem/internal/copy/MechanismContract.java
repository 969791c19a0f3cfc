package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Subject;

/** The contract on one mechanism, with counters that show which one ran. */
abstract class MechanismContract extends BtlContract {
  static Subject on(String mechanism) {
    return Subject.named("xpmem")
        .parameter("btl_xpmem_single_copy", mechanism)
        .parameter("btl_xpmem_library", "/nonexistent/libxpmem.so")
        .parameter("btl_xpmem_help_when_oversubscribed", "true")
        .tinyParameter("btl_xpmem_ring_size", "4k")
        .tinyParameter("btl_xpmem_mapped_help_size", "128")
        .tinyParameter("btl_xpmem_help_size", "128")
        .tinyParameter("btl_xpmem_rcache_stale_limit", "1");
  }
}
