package mpi;

/**
 * A rank's partners in a shift, or {@link MPI#PROC_NULL} beyond an edge. It belongs to the caller.
 */
public class ShiftParms {
  /** The rank that sends to this one. */
  public int rank_source;

  /** The rank that this one sends to. */
  public int rank_dest;

  ShiftParms(int source, int destination) {
    rank_source = source;
    rank_dest = destination;
  }
}
