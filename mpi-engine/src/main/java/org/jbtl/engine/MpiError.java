package org.jbtl.engine;

import org.jbtl.btl.BtlException;
import org.jspecify.annotations.Nullable;

/** An error inside the message layer. An {@link ErrorPolicy} decides what becomes of it. */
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
    return failure instanceof NullPointerException
        ? new MpiError(
            ErrorClass.INTERN, "a fault in jbtl, not in the program: " + failure, failure)
        : new MpiError(ErrorClass.OTHER, failure.toString(), failure);
  }

  /** Returns {@code argument}, or throws ERR_ARG with its name if it is null. */
  public static <T> T present(@Nullable T argument, String name) {
    if (argument == null) {
      throw ErrorClass.ARG.error("the argument " + name + " is null");
    }
    return argument;
  }

  public ErrorClass errorClass() {
    return errorClass;
  }

  /** Returns the text for users, which starts with the class's name in C. */
  public String describe() {
    return "MPI_ERR_" + errorClass + ": " + getMessage();
  }
}
