package mpi;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jbtl.engine.AttributeKeys;
import org.jbtl.engine.Engine;
import org.jbtl.engine.ErrorMapper;
import org.jbtl.engine.ErrorPolicy;
import org.jbtl.engine.MpiError;
import org.jspecify.annotations.Nullable;

/** This process's engine, from Init to Finalize, and the mapping of its errors. */
final class Library {
  private static final class Mapper implements ErrorMapper {
    @Override
    public Exception toException(MpiError error) {
      return new MPIException(error);
    }
  }

  // Plain: a thread that calls MPI has learnt by some means of its own that Init is over.
  private static @Nullable Engine running;
  private static volatile @Nullable Engine started;

  private static final AtomicBoolean starting = new AtomicBoolean();

  private Library() {}

  static void start(String @Nullable [] args, int threadLevel) throws MPIException {
    if (!starting.compareAndSet(false, true)) {
      throw new MPIException(
          "another thread is in MPI.Init: a JVM holds one rank, so ranks cannot be threads. To test MPI code, use @MpiTest of org.jbtl:jbtl-junit");
    }
    try {
      join(args, threadLevel);
    } finally {
      starting.set(false);
    }
  }

  private static void join(String @Nullable [] args, int threadLevel) throws MPIException {
    if (started != null) {
      throw new MPIException(
          isFinalized() ? "MPI is already finalized" : "MPI is already initialized");
    }
    Engine engine;
    try {
      engine = Engine.start(threadLevel, new Mapper());
    } catch (MpiError e) {
      throw new MPIException(e);
    }
    MPI.COMM_WORLD.bind(engine.world());
    MPI.COMM_SELF.bind(engine.self());
    Info.ENV.hints.putAll(engine.describeLaunch(args));
    running = engine;
    started = engine;
  }

  static void stop() throws MPIException {
    Engine engine = engine();
    try {
      engine.finish();
    } finally {
      running = null;
    }
  }

  static boolean isInitialized() {
    return started != null;
  }

  static boolean isRunning() {
    return running != null;
  }

  static boolean isFinalized() {
    Engine engine = started;
    return engine != null && engine.isFinalized();
  }

  /** Throws before Init and after Finalize. */
  static Engine engine() throws MPIException {
    Engine engine = running;
    if (engine == null) {
      throw new MPIException(isFinalized() ? "MPI is already finalized" : "MPI is not initialized");
    }
    return engine;
  }

  /** Returns the policy for calls that have no object of their own. */
  static ErrorPolicy local() throws MPIException {
    return engine().local();
  }

  /** Raises the error of a call that also works while MPI is not running. */
  static MPIException raise(MpiError error) {
    Engine engine = running;
    if (engine != null) {
      throw engine.local().raise(error);
    }
    return new MPIException(error);
  }

  static void freeKey(AttributeKeys.Kind kind, int key) throws MPIException {
    AttributeKeys keys = engine().attributeKeys();
    local().run(() -> keys.free(kind, key));
  }
}
