package mpi;

import java.util.function.Supplier;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A send or receive that can be started again and again. Completing it leaves it inactive, not
 * null. It keeps its buffer alive until it is freed.
 */
public final class Prequest extends Request {
  private @Nullable Supplier<Operation> starter;

  Prequest(Supplier<Operation> starter, ErrorPolicy policy) {
    super(null, policy);
    this.starter = starter;
  }

  /** Starts the operation, which must be inactive. */
  public void start() throws MPIException {
    Engine engine = Library.enter();
    try {
      if (starter == null || operation != null) {
        throw ErrorClass.REQUEST.error(
            starter == null ? "the request has been freed" : "the request is still active");
      }
      operation = starter.get();
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Starts each request in turn. */
  public static void startAll(Prequest[] requests) throws MPIException {
    for (Prequest request : Library.require(requests, "requests")) {
      if (request == null) {
        throw Library.raise(ErrorClass.REQUEST.error("the array holds a null request"));
      }
      request.start();
    }
  }

  @Override
  public void free() throws MPIException {
    starter = null;
    super.free();
  }

  @Override
  boolean canStart() {
    return starter != null;
  }
}
