package mpi;

import org.jbtl.engine.Topologies;

/** A grid, and this rank's place in it. It belongs to the caller. */
public class CartParms {
  /** The ranks along each dimension. */
  public int[] dims;

  /** Whether each dimension wraps around. */
  public boolean[] periods;

  /** This rank's coordinates. */
  public int[] coords;

  CartParms(Topologies.GridShape grid) {
    dims = grid.dims();
    periods = grid.periods();
    coords = grid.coordinates();
  }
}
