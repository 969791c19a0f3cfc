package mpi;

/** What happens when a call fails. There are only the predefined handlers, in {@link MPI}. */
public final class Errhandler {
  static final Errhandler FATAL = new Errhandler();
  static final Errhandler ABORT = new Errhandler();
  static final Errhandler RETURN = new Errhandler();

  private Errhandler() {}
}
