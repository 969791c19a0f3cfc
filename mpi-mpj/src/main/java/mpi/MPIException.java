package mpi;

import org.jbtl.engine.MpiError;

/** An MPI call failed. The message starts with the error's class. */
public class MPIException extends RuntimeException {
  /** Creates an exception with no message. */
  public MPIException() {}

  /** Creates an exception with a message. */
  public MPIException(String message) {
    super(message);
  }

  /** Wraps a cause. */
  public MPIException(Throwable cause) {
    super(cause);
  }

  MPIException(MpiError error) {
    super(error.describe(), error.getCause());
  }
}
