package org.jbtl.engine.internal.topology;

import java.util.Arrays;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.coll.Team;

/** A Cartesian topology, whose ranks count with the last coordinate running fastest. */
public final class Grid implements Topology {
  private final int[] dims;
  private final boolean[] periods;
  private final int rank;
  private final int[] neighbors;

  /** Creates the grid as {@code rank} sees it, from arguments that {@link #size} has accepted. */
  public Grid(int[] dims, boolean[] periods, int rank) {
    this.dims = dims.clone();
    this.periods = Arrays.copyOf(periods, dims.length);
    this.rank = rank;
    neighbors = new int[2 * dims.length];
    for (int direction = 0; direction < dims.length; direction++) {
      neighbors[2 * direction] = shifted(direction, -1);
      neighbors[2 * direction + 1] = shifted(direction, 1);
    }
  }

  /** Returns the ranks that a grid needs, or fails with {@code excess} if there are too few. */
  public static int size(int[] dims, boolean[] periods, int available, ErrorClass excess) {
    if (periods.length < dims.length) {
      throw ErrorClass.ARG.error(periods.length + " periods for " + dims.length + " dimensions");
    }
    long size = 1;
    for (int dim : dims) {
      if (dim <= 0) {
        throw ErrorClass.DIMS.error("dimensions must be positive: " + Arrays.toString(dims));
      }
      size = Math.min(size * dim, available + 1L);
    }
    if (size > available) {
      throw excess.error(
          "a grid of " + Arrays.toString(dims) + " needs more than " + available + " ranks");
    }
    return (int) size;
  }

  public int[] dims() {
    return dims;
  }

  public boolean[] periods() {
    return periods;
  }

  public int[] coordinatesOf(int member) {
    int[] coordinates = new int[dims.length];
    int rest = member;
    for (int i = dims.length - 1; i >= 0; i--) {
      coordinates[i] = rest % dims[i];
      rest /= dims[i];
    }
    if (member < 0 || rest != 0) {
      throw ErrorClass.RANK.error(
          "rank " + member + " is not in a grid of " + Arrays.toString(dims));
    }
    return coordinates;
  }

  /** Returns the rank at these coordinates, which wrap around in periodic dimensions. */
  public int rankAt(int[] coordinates) {
    checkLength(coordinates.length, "coordinates");
    int member = 0;
    for (int i = 0; i < dims.length; i++) {
      int wrapped = Math.floorMod(coordinates[i], dims[i]);
      if (wrapped != coordinates[i] && !periods[i]) {
        throw ErrorClass.ARG.error(
            Arrays.toString(coordinates) + " lies outside a grid of " + Arrays.toString(dims));
      }
      member = member * dims[i] + wrapped;
    }
    return member;
  }

  /** Returns the rank {@code steps} from this one in a direction, or PROC_NULL past an edge. */
  public int shifted(int direction, long steps) {
    if (direction < 0 || direction >= dims.length) {
      throw ErrorClass.DIMS.error(
          "direction " + direction + " is not in a grid of " + dims.length + " dimensions");
    }
    int[] coordinates = coordinatesOf(rank);
    long moved = coordinates[direction] + steps;
    coordinates[direction] = Math.floorMod(moved, dims[direction]);
    return moved == coordinates[direction] || periods[direction]
        ? rankAt(coordinates)
        : Team.PROC_NULL;
  }

  /** Returns the grid through this rank that has only the dimensions that {@code remain}. */
  public Grid slice(boolean[] remain) {
    checkLength(remain.length, "flags");
    int[] coordinates = coordinatesOf(rank);
    int[] keptDims = new int[dims.length];
    boolean[] keptPeriods = new boolean[dims.length];
    int kept = 0;
    int newRank = 0;
    for (int i = 0; i < dims.length; i++) {
      if (remain[i]) {
        keptDims[kept] = dims[i];
        keptPeriods[kept++] = periods[i];
        newRank = newRank * dims[i] + coordinates[i];
      }
    }
    return new Grid(Arrays.copyOf(keptDims, kept), keptPeriods, newRank);
  }

  /** Returns the ranks here of the members of {@link #slice}, in its order. */
  public int[] membersOfSlice(boolean[] remain) {
    Grid slice = slice(remain);
    int[] coordinates = coordinatesOf(rank);
    int[] members = new int[size(slice.dims, slice.periods, Integer.MAX_VALUE, ErrorClass.DIMS)];
    for (int member = 0; member < members.length; member++) {
      int[] within = slice.coordinatesOf(member);
      for (int i = 0, kept = 0; i < dims.length; i++) {
        if (remain[i]) {
          coordinates[i] = within[kept++];
        }
      }
      members[member] = rankAt(coordinates);
    }
    return members;
  }

  @Override
  public int[] sources() {
    return neighbors;
  }

  @Override
  public int[] destinations() {
    return neighbors;
  }

  /**
   * In a periodic dimension of one or two ranks both neighbours are the same. What that rank sends
   * first goes downwards, and so comes from above.
   */
  @Override
  public int sourceInTurn(int turn) {
    return turn ^ 1;
  }

  private void checkLength(int length, String what) {
    if (length < dims.length) {
      throw ErrorClass.ARG.error(length + " " + what + " for " + dims.length + " dimensions");
    }
  }
}
