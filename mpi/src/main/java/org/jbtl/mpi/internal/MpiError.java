package org.jbtl.mpi.internal;

import org.jbtl.btl.BtlException;
import org.jspecify.annotations.Nullable;

/** An error inside the message layer. Package {@code mpi} hands it to the right error handler. */
public final class MpiError extends RuntimeException {
  private final ErrorClass errorClass;

  public MpiError(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  /** Classifies whatever went wrong during a call. */
  public static MpiError from(RuntimeException failure) {
    if (failure instanceof MpiError error) {
      return error;
    }
    if (failure instanceof BtlException transport) {
      ErrorClass kind =
          switch (transport.reason()) {
            case PEER_LOST, CLOSED -> ErrorClass.PROC_ABORTED;
            default -> ErrorClass.OTHER;
          };
      return new MpiError(kind, String.valueOf(failure.getMessage()), failure);
    }
    ErrorClass kind = failure instanceof NullPointerException ? ErrorClass.ARG : ErrorClass.OTHER;
    return new MpiError(kind, failure.toString(), failure);
  }

  public ErrorClass errorClass() {
    return errorClass;
  }

  /** Returns the text for users, which starts with the class's name in C. */
  public String describe() {
    return "MPI_ERR_" + errorClass + ": " + getMessage();
  }
}
