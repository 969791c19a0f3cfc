package mpi;

import org.jbtl.engine.MpiError;

/** An MPI call failed, and its error handler is {@link MPI#ERRORS_RETURN} or it has none. */
public final class MPIException extends Exception {
  private final int errorClass;

  /** Creates an exception with error class 0. */
  public MPIException(String message) {
    super(message);
    errorClass = 0;
  }

  /** Creates an exception with error class 0 that wraps {@code cause}. */
  public MPIException(Throwable cause) {
    super(cause);
    errorClass = 0;
  }

  MPIException(MpiError error) {
    super(error.describe(), error.getCause());
    errorClass = error.errorClass().code();
  }

  /** Returns the error class, one of the {@code MPI.ERR_} constants. */
  public int getErrorClass() {
    return errorClass;
  }

  /** Returns the error code, which here is always the class. */
  public int getErrorCode() {
    return errorClass;
  }
}
