package org.jbtl.engine;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The error handler of one communicator, window or file, which its requests share. Thread-safe. */
public final class ErrorPolicy {
  /** What happens when a call fails. The first two end the job. */
  public enum Handler {
    FATAL,
    ABORT,
    RETURN
  }

  private final Engine engine;
  private volatile Handler handler;

  ErrorPolicy(Engine engine, Handler handler) {
    this.engine = engine;
    this.handler = handler;
  }

  public Handler handler() {
    return handler;
  }

  public void set(@Nullable Handler replacement) {
    if (replacement == null) {
      throw raise(ErrorClass.ARG.error("the error handler is null"));
    }
    handler = replacement;
  }

  /** Ends the job if the handler is fatal; otherwise does nothing, as the standard has it. */
  public void call(int errorCode) {
    var _ = handle(ErrorClass.of(errorCode).error("the program raised error " + errorCode));
  }

  /**
   * Ends the job, or throws the API's exception. It never returns; {@code throw} tells the
   * compiler.
   */
  public RuntimeException raise(RuntimeException failure) {
    throw ErrorPolicy.<RuntimeException>unchecked(handle(MpiError.from(failure)));
  }

  /** Runs a call that needs no lock, and raises its error. */
  public <T extends @Nullable Object> T ask(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** As {@link #ask}, with no result. */
  public void run(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  ErrorPolicy copy() {
    return new ErrorPolicy(engine, handler);
  }

  private Exception handle(MpiError error) {
    Exception exception = engine.mapper.toException(error);
    if (handler != Handler.RETURN && !engine.isFinalized()) {
      StringBuilder reason = new StringBuilder(error.describe());
      boolean outside = false;
      int frames = 0;
      for (StackTraceElement frame : exception.getStackTrace()) {
        outside |=
            !frame.getClassName().startsWith("org.jbtl.engine.")
                && !frame.getMethodName().equals("toException");
        // The loss of a rank is an echo of a failure there, whose report a trace would bury.
        if (outside && (error.errorClass() != ErrorClass.PROC_ABORTED || frames++ < 2)) {
          reason.append("\n\tat ").append(frame);
        }
      }
      engine.abort(error.errorClass().code(), reason.toString());
    }
    return exception;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the API's methods declare it
  private static <X extends Exception> X unchecked(Exception exception) throws X {
    throw (X) exception;
  }
}
