package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.topology.Topology;

/** Exchanges with the neighbours in a topology. */
public final class Neighbors {
  private Neighbors() {}

  /**
   * Plans an exchange that fills a block of {@code received} from each source.
   *
   * @param personal whether {@code sent} has a block for each destination, not one for all
   */
  public static void plan(Schedule s, Topology topology, boolean personal) {
    s.separate();
    int[] destinations = topology.destinations();
    for (int i = 0; i < destinations.length; i++) {
      if (destinations[i] != Team.PROC_NULL) {
        s.send(s.sent, personal ? i : 0, destinations[i]);
      }
    }
    int[] sources = topology.sources();
    for (int turn = 0; turn < sources.length; turn++) {
      int i = topology.sourceInTurn(turn);
      if (sources[i] != Team.PROC_NULL) {
        s.collect(s.received, i, sources[i]);
      }
    }
  }
}
