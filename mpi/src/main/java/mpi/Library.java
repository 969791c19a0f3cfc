package mpi;

import java.io.UncheckedIOException;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.launch.Bootstraps;
import org.jbtl.mca.ParameterException;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jspecify.annotations.Nullable;

/** The state of this process's MPI library, from Init to Finalize, and what errors do to it. */
final class Library {
  /** The policy of {@code COMM_WORLD}, which also serves calls that have no object of their own. */
  static final ErrorPolicy WORLD_POLICY = new ErrorPolicy(Errhandler.FATAL);

  // Plain: a thread that calls MPI has learnt by some means of its own that Init is over.
  private static @Nullable Engine engine;
  private static volatile @Nullable Thread mainThread;
  private static volatile boolean finalized;
  private static int threadLevel;

  private Library() {}

  static synchronized Engine start(int level) throws MPIException {
    if (mainThread != null) {
      throw new MPIException(finalized ? "MPI is already finalized" : "MPI is already initialized");
    }
    Engine started;
    try {
      Parameters parameters = Parameters.load();
      started = new Engine(Btl.open(Bootstraps.detect(), parameters), level == MPI.THREAD_MULTIPLE);
    } catch (BtlException | ParameterException | UncheckedIOException e) {
      throw new MPIException(ErrorClass.OTHER.error("cannot start: " + e.getMessage()));
    }
    engine = started;
    threadLevel = level;
    return started;
  }

  /** Makes {@link #isInitialized} true, once everything else is in place. */
  static void announceStart() {
    mainThread = Thread.currentThread();
  }

  static void stop() throws MPIException {
    Engine stopping = enter();
    try {
      engine = null;
      finalized = true;
      stopping.close();
    } catch (RuntimeException e) {
      throw new MPIException(MpiError.from(e));
    } finally {
      stopping.leave();
    }
  }

  static boolean isInitialized() {
    return mainThread != null;
  }

  static boolean isFinalized() {
    return finalized;
  }

  static boolean isMainThread() {
    return Thread.currentThread().equals(mainThread);
  }

  static int threadLevel() {
    return threadLevel;
  }

  /** Throws before Init and after Finalize. */
  static void check() throws MPIException {
    if (engine == null) {
      throw notRunning();
    }
  }

  /** Returns the engine, to a caller that has passed {@link #check}. */
  static Engine engine() {
    Engine running = engine;
    if (running == null) {
      throw ErrorClass.OTHER.error("MPI is not running");
    }
    return running;
  }

  /** Checks that MPI is running and takes the engine's lock; the caller ends with its leave. */
  static Engine enter() throws MPIException {
    Engine running = engine;
    if (running == null) {
      throw notRunning();
    }
    try {
      running.enter();
    } catch (MpiError anotherThreadIsInside) {
      throw raise(anotherThreadIsInside);
    }
    return running;
  }

  /** As {@link #raise(RuntimeException, Errhandler)}, with the handler of {@code COMM_WORLD}. */
  static MPIException raise(RuntimeException failure) {
    return WORLD_POLICY.raise(failure);
  }

  /** Ends the job unless the handler is {@code ERRORS_RETURN}; else returns what to throw. */
  static MPIException raise(RuntimeException failure, Errhandler handler) {
    Engine running = engine;
    MpiError error = running == null ? MpiError.from(failure) : running.classify(failure);
    MPIException exception = new MPIException(error);
    if (running != null && !handler.equals(Errhandler.RETURN)) {
      StringBuilder reason = new StringBuilder(error.describe());
      for (StackTraceElement frame : exception.getStackTrace()) {
        if (!frame.getMethodName().equals("raise")) {
          reason.append("\n\tat ").append(frame);
        }
      }
      abort(error.errorClass().code(), reason.toString());
    }
    return exception;
  }

  /** Ends every rank of the job. */
  static void abort(int status, String reason) {
    Bootstrap bootstrap = engine().btl().bootstrap();
    System.out.flush();
    System.err.flush();
    bootstrap.abort(status, reason);
    Runtime.getRuntime().halt(status);
  }

  private static MPIException notRunning() {
    return new MPIException(finalized ? "MPI is already finalized" : "MPI is not initialized");
  }

  /** Returns an argument, or raises ERR_ARG if it is null. */
  static <T> T require(@Nullable T argument, String name) throws MPIException {
    try {
      return MpiError.present(argument, name);
    } catch (MpiError e) {
      throw raise(e);
    }
  }
}
