package org.jbtl.engine.internal.p2p;

import org.jbtl.engine.internal.MpiParameters;
import org.jbtl.mca.Parameters;

/** The memory that a receiver lends to all senders together, beyond their windows. */
final class FlowBudget {
  final long window;
  final long limit;
  final long timeoutNanos;
  long lent;

  FlowBudget(Parameters parameters) {
    long chosen = parameters.get(MpiParameters.FLOW_LIMIT);
    window = parameters.get(MpiParameters.FLOW_WINDOW);
    limit = chosen > 0 ? chosen : Runtime.getRuntime().maxMemory() / 4;
    timeoutNanos = parameters.get(MpiParameters.FLOW_TIMEOUT).toNanos();
  }
}
