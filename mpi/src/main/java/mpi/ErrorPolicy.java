package mpi;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jspecify.annotations.Nullable;

/** The error handler of one communicator, window or file, which its requests share. */
final class ErrorPolicy {
  private volatile Errhandler handler;

  ErrorPolicy(Errhandler handler) {
    this.handler = handler;
  }

  Errhandler handler() {
    return handler;
  }

  void set(@Nullable Errhandler replacement) {
    if (replacement == null) {
      throw ErrorClass.ARG.error("the error handler is null");
    }
    handler = replacement;
  }

  /** Ends the job, or returns the exception to throw. */
  MPIException raise(RuntimeException failure) {
    return Library.raise(failure, handler);
  }

  /** Ends the job if the handler is fatal; otherwise does nothing, as the standard has it. */
  void call(int errorCode) {
    MpiError error = ErrorClass.of(errorCode).error("the program raised error " + errorCode);
    var _ = raise(error);
  }
}
