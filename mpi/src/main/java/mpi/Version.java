package mpi;

/** The version of the MPI standard that the library follows. */
public final class Version {
  Version() {}

  /** Returns the major version. */
  public int getVersion() {
    return MPI.VERSION;
  }

  /** Returns the minor version. */
  public int getSubVersion() {
    return MPI.SUBVERSION;
  }
}
