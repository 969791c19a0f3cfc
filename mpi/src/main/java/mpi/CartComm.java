package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jbtl.mpi.internal.comm.Groups;
import org.jbtl.mpi.internal.topology.Dimensions;
import org.jbtl.mpi.internal.topology.Grid;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
  CartComm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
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

  @Override
  CartComm sameKind(Communicator twin) {
    return new CartComm(twin, inheritedPolicy());
  }

  /** Returns the grid's shape and this rank's coordinates. */
  public CartParms getTopo() throws MPIException {
    Communicator c = current();
    try {
      Grid grid = grid(c);
      return new CartParms(grid.dims(), grid.periods(), grid.coordinatesOf(c.rank()));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns the rank at these coordinates, which wrap around in periodic dimensions. */
  public int getRank(int[] coords) throws MPIException {
    Communicator c = current();
    try {
      return grid(c).rankAt(present(coords, "coords"));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns a rank's coordinates. */
  public int[] getCoords(int rank) throws MPIException {
    Communicator c = current();
    try {
      return grid(c).coordinatesOf(rank);
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns this rank's partners when all move data {@code disp} steps along a dimension. */
  public ShiftParms shift(int direction, int disp) throws MPIException {
    Communicator c = current();
    try {
      Grid grid = grid(c);
      return new ShiftParms(grid.shifted(direction, -(long) disp), grid.shifted(direction, disp));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /**
   * Cuts the grid into grids of the dimensions that remain, and returns this rank's. Collective.
   */
  public CartComm sub(boolean[] remainDims) throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      Grid grid = grid(c);
      int[] members =
          Groups.include(c.group(), grid.membersOfSlice(present(remainDims, "remainDims")));
      return new CartComm(
          Communicators.create(c, members, grid.slice(remainDims)), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Returns the rank that this process would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    Communicator c = current();
    try {
      return c.rank()
              < Grid.size(
                  present(dims, "dims"), present(periods, "periods"), c.size(), ErrorClass.DIMS)
          ? c.rank()
          : MPI.UNDEFINED;
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Replaces the zeros in {@code dims} with falling, nearly equal factors of {@code nnodes}. */
  public static void createDims(int nnodes, int[] dims) throws MPIException {
    Library.check();
    try {
      Dimensions.fill(nnodes, present(dims, "dims"));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  private static Grid grid(Communicator c) {
    return c.topology(Grid.class, "a Cartesian topology");
  }
}
