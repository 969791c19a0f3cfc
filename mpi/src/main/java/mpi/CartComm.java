package mpi;

import org.jbtl.engine.Communicator;
import org.jbtl.engine.Topologies;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
  CartComm(@Nullable Communicator handle) {
    super(handle);
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  /** Returns the grid's shape and this rank's coordinates. */
  public CartParms getTopo() throws MPIException {
    Topologies.GridShape grid = handle().topologies().gridShape();
    return new CartParms(grid.dims(), grid.periods(), grid.coordinates());
  }

  /** Returns the rank at these coordinates, which wrap around in periodic dimensions. */
  public int getRank(int[] coords) throws MPIException {
    return handle().topologies().rankAt(coords);
  }

  /** Returns a rank's coordinates. */
  public int[] getCoords(int rank) throws MPIException {
    return handle().topologies().coordinatesOf(rank);
  }

  /** Returns this rank's partners when all move data {@code disp} steps along a dimension. */
  public ShiftParms shift(int direction, int disp) throws MPIException {
    Topologies grid = handle().topologies();
    return new ShiftParms(grid.shifted(direction, -(long) disp), grid.shifted(direction, disp));
  }

  /**
   * Cuts the grid into grids of the dimensions that remain, and returns this rank's. Collective.
   */
  public CartComm sub(boolean[] remainDims) throws MPIException {
    return new CartComm(handle().topologies().subGrid(remainDims));
  }

  /** Returns the rank that this process would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    return handle().topologies().rankInGrid(dims, periods);
  }

  /** Replaces the zeros in {@code dims} with falling, nearly equal factors of {@code nnodes}. */
  public static void createDims(int nnodes, int[] dims) throws MPIException {
    Library.local().run(() -> Topologies.fillDimensions(nnodes, dims));
  }

  @Override
  CartComm sameKind(Communicator twin) {
    return new CartComm(twin);
  }
}
