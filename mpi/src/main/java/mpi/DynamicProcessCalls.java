package mpi;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Intracomm} that would add processes to a job, none of which is supported. */
abstract class DynamicProcessCalls extends ScanCalls {
  DynamicProcessCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm spawn(
      String command,
      String @Nullable [] argv,
      int maxprocs,
      Info info,
      int root,
      int @Nullable [] errcodes)
      throws MPIException {
    throw unsupported("spawn");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm spawnMultiple(
      String[] commands,
      String[] @Nullable [] argv,
      int[] maxprocs,
      Info[] info,
      int root,
      int @Nullable [] errcodes)
      throws MPIException {
    throw unsupported("spawnMultiple");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm accept(String port, int root) throws MPIException {
    throw unsupported("accept");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm accept(String port, Info info, int root) throws MPIException {
    throw unsupported("accept");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm connect(String port, int root) throws MPIException {
    throw unsupported("connect");
  }

  /** Throws {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public Intercomm connect(String port, Info info, int root) throws MPIException {
    throw unsupported("connect");
  }

  /** Returns an exception whatever the error handler, so that a program can do without the call. */
  static MPIException unsupported(String call) throws MPIException {
    Library.check();
    return new MPIException(
        ErrorClass.UNSUPPORTED_OPERATION.error(
            call + " is not supported: a job has only the processes that it started with"));
  }
}
