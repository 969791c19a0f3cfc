package mpi;

import java.util.Objects;
import org.jbtl.engine.Communicator;
import org.jbtl.engine.Topologies;

/** A communicator whose ranks form a grid. */
public class Cartcomm extends Intracomm {
  Cartcomm(Communicator handle) {
    super(handle);
  }

  /** Replaces the zeros in {@code dims} with falling, nearly equal factors of {@code nnodes}. */
  public static void Dims_create(int nnodes, int[] dims) {
    MPI.engine().local().run(() -> Topologies.fillDimensions(nnodes, dims));
  }

  /** Returns the grid's shape and this rank's coordinates. */
  public CartParms Get() {
    return new CartParms(handle().topologies().gridShape());
  }

  /** Returns the rank at these coordinates, which wrap around in periodic dimensions. */
  public int Rank(int[] coords) {
    return handle().topologies().rankAt(coords);
  }

  /** Returns a rank's coordinates. */
  public int[] Coords(int rank) {
    return handle().topologies().coordinatesOf(rank);
  }

  /** Returns this rank's partners when all move data {@code disp} steps along a dimension. */
  public ShiftParms Shift(int direction, int disp) {
    Topologies grid = handle().topologies();
    return new ShiftParms(
        Numbers.rankFromEngine(grid.shifted(direction, -(long) disp)),
        Numbers.rankFromEngine(grid.shifted(direction, disp)));
  }

  /**
   * Cuts the grid into grids of the dimensions that remain, and returns this rank's. Collective.
   */
  public Cartcomm Sub(boolean[] remainDims) {
    return new Cartcomm(Objects.requireNonNull(handle().topologies().subGrid(remainDims)));
  }

  /** Returns the rank that this process would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) {
    return Numbers.indexFromEngine(handle().topologies().rankInGrid(dims, periods));
  }

  @Override
  public int Topo_test() {
    return MPI.CART;
  }

  @Override
  Comm sameKind(Communicator twin) {
    return new Cartcomm(twin);
  }
}
