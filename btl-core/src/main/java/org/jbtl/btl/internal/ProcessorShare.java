package org.jbtl.btl.internal;

import java.util.BitSet;
import java.util.List;

/**
 * The processors that a rank may use.
 *
 * @param kernel names the machine, whose containers all share its processors
 * @param container names the pod or container, whose ranks share a quota
 * @param quota how many processors' worth of time that gives them
 */
record ProcessorShare(String kernel, String container, BitSet allowed, int quota) {
  boolean isOversubscribedAmong(List<ProcessorShare> all) {
    BitSet usable = new BitSet();
    int onKernel = 0;
    int inContainer = 0;
    for (ProcessorShare other : all) {
      if (other.kernel.equals(kernel) && other.allowed.intersects(allowed)) {
        usable.or(other.allowed);
        onKernel++;
        inContainer += other.container.equals(container) ? 1 : 0;
      }
    }
    return onKernel > usable.cardinality()
        || (quota < allowed.cardinality() && inContainer > quota);
  }
}
