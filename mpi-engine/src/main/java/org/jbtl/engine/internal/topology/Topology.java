package org.jbtl.engine.internal.topology;

/**
 * The neighbours of one rank in a communicator. Immutable: callers must not change the arrays that
 * it returns.
 */
public sealed interface Topology permits Grid, Graph, DistributedGraph {
  /** Returns the ranks that this rank receives from, in the order of their blocks. */
  int[] sources();

  /** Returns the ranks that this rank sends to, in the order of their blocks. */
  int[] destinations();

  /**
   * Returns the block that is received in this turn. Where one rank is a source several times, its
   * messages fill its blocks in the order of their turns.
   */
  default int sourceInTurn(int turn) {
    return turn;
  }
}
