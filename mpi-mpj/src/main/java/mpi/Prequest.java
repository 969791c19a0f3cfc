package mpi;

import java.util.function.Consumer;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.Requests;
import org.jspecify.annotations.Nullable;

/** A send or receive that can be started again and again. */
public class Prequest extends Request {
  private @Nullable Consumer<Request> starter;

  Prequest(Consumer<Request> starter) {
    this.starter = starter;
  }

  /** Starts each request. */
  public static void Startall(Prequest[] requests) {
    for (Prequest request : requests) {
      request.Start();
    }
  }

  /** Starts the operation, which must not be active. */
  public void Start() {
    if (starter == null || !Requests.isNull(this)) {
      throw new MPIException(
          ErrorClass.REQUEST.error(
              starter == null ? "the request has been freed" : "the request is still active"));
    }
    starter.accept(this);
  }

  @Override
  public void Free() {
    starter = null;
    super.Free();
  }
}
