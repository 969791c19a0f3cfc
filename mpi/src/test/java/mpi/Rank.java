package mpi;

/** Wraps a program in Init and Finalize, inside the rank's own copy of this package. */
record Rank(int threadLevel, MpiJob.Program program) implements MpiJob.Program {
  @Override
  public void run() throws Exception {
    MPI.InitThread(new String[0], threadLevel);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    program.run();
    MPI.Finalize();
  }
}
