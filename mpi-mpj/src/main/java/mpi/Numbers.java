package mpi;

import org.jbtl.engine.ProcessGroup;

/** This dialect's numbers for no rank, any rank and any tag, to and from the engine's. */
final class Numbers {
  private static final int ENGINES_ANY = -1;
  private static final int ENGINES_NOBODY = -2;

  /** MPJ Express's value of PROC_NULL, though its Shift gives UNDEFINED. */
  private static final int OTHER_NOBODY = -3;

  private static final int ANY = -2;
  private static final int NONE = -1;

  private Numbers() {}

  static int rankToEngine(int rank) {
    return rank >= 0 || rank < OTHER_NOBODY ? rank : rank == ANY ? ENGINES_ANY : ENGINES_NOBODY;
  }

  static int rankFromEngine(int rank) {
    return rank >= 0 ? rank : rank == ENGINES_ANY ? ANY : NONE;
  }

  /** The two values change places, so that what is no tag here is none there either. */
  static int swapTag(int tag) {
    return tag == ANY ? ENGINES_ANY : tag == ENGINES_ANY ? ANY : tag;
  }

  static int colourToEngine(int colour) {
    return colour == NONE ? ProcessGroup.UNDEFINED : colour;
  }

  static int indexFromEngine(int index) {
    return Math.max(index, NONE);
  }

  static int comparisonFromEngine(int result) {
    return switch (result) {
      case ProcessGroup.IDENT -> MPI.IDENT;
      case ProcessGroup.CONGRUENT -> MPI.CONGRUENT;
      case ProcessGroup.SIMILAR -> MPI.SIMILAR;
      default -> MPI.UNEQUAL;
    };
  }
}
