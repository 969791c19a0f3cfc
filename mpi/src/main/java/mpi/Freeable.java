package mpi;

/** An MPI object that the program releases. */
public interface Freeable {
  /** Releases the object. Operations that are still using it finish normally. */
  void free() throws MPIException;
}
