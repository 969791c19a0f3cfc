package mpi;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jspecify.annotations.Nullable;

/** Waits for and tests arrays of requests. A Java null in one counts as a null request. */
final class Requests {
  private static final int NONE_OVER = -1;

  private record Failure(int index, MpiError error, ErrorPolicy policy) {}

  private Requests() {}

  static @Nullable Status any(Request[] requests, boolean wait) throws MPIException {
    ErrorPolicy policy = Library.WORLD_POLICY;
    Library.require(requests, "requests");
    Engine engine = Library.enter();
    try {
      int index = findOver(engine, requests, wait);
      if (index < 0) {
        return index == NONE_OVER ? null : Status.ofBytes(0).at(MPI.UNDEFINED);
      }
      policy = requests[index].policy;
      Status status = requests[index].status().at(index);
      requests[index].retire();
      return status;
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  static Status @Nullable [] some(Request[] requests, boolean wait) throws MPIException {
    Library.require(requests, "requests");
    Engine engine = Library.enter();
    try {
      if (findOver(engine, requests, wait) == MPI.UNDEFINED) {
        return null;
      }
      List<Status> statuses = new ArrayList<>();
      Failure failure = null;
      for (int i = 0; i < requests.length; i++) {
        Operation operation = operationOf(requests[i]);
        if (operation != null && operation.isDone()) {
          statuses.add(Status.of(operation).at(i));
          failure = retire(requests[i], i, failure);
        }
      }
      raise(failure);
      return statuses.toArray(new Status[0]);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    } finally {
      engine.leave();
    }
  }

  static boolean all(Request[] requests, boolean wait, Status @Nullable [] statuses)
      throws MPIException {
    Library.require(requests, "requests");
    Engine engine = Library.enter();
    try {
      engine.sendDeferred();
      if (!wait && !areOver(requests)) {
        engine.poll();
        if (!areOver(requests)) {
          return false;
        }
      }
      Failure failure = null;
      for (int i = 0; i < requests.length; i++) {
        Request request = requests[i];
        if (request != null) {
          request.awaitOperation(engine);
        }
        if (statuses != null) {
          statuses[i] = (request == null ? Status.of(Operation.COMPLETED) : request.status()).at(i);
        }
        if (request != null) {
          failure = retire(request, i, failure);
        }
      }
      raise(failure);
      return true;
    } catch (RuntimeException e) {
      throw Library.raise(e);
    } finally {
      engine.leave();
    }
  }

  static int @Nullable [] indices(Status @Nullable [] statuses) {
    if (statuses == null) {
      return null;
    }
    int[] indices = new int[statuses.length];
    for (int i = 0; i < indices.length; i++) {
      indices[i] = statuses[i].getIndex();
    }
    return indices;
  }

  /** Retires a finished request, and returns the first failure so far. */
  private static @Nullable Failure retire(Request request, int index, @Nullable Failure earlier) {
    try {
      request.retire();
      return earlier;
    } catch (MpiError e) {
      return earlier != null ? earlier : new Failure(index, e, request.policy);
    }
  }

  private static void raise(@Nullable Failure failure) throws MPIException {
    if (failure != null) {
      String what = "request " + failure.index + " failed with " + failure.error.describe();
      throw failure.policy.raise(new MpiError(ErrorClass.IN_STATUS, what, failure.error));
    }
  }

  /** Returns the index of a finished request, NONE_OVER, or UNDEFINED if none is active. */
  private static int findOver(Engine engine, Request[] requests, boolean wait) {
    engine.sendDeferred();
    int index = scan(requests);
    if (index != NONE_OVER) {
      return index;
    }
    if (wait) {
      engine.await(new AnyOf(requests));
    } else {
      engine.poll();
    }
    return scan(requests);
  }

  private static int scan(Request[] requests) {
    int result = MPI.UNDEFINED;
    for (int i = 0; i < requests.length; i++) {
      Operation operation = operationOf(requests[i]);
      if (operation != null && operation.isDone()) {
        return i;
      }
      result = operation == null ? result : NONE_OVER;
    }
    return result;
  }

  private static boolean areOver(Request[] requests) {
    for (Request request : requests) {
      Operation operation = operationOf(request);
      if (operation != null && !operation.isDone()) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Operation operationOf(@Nullable Request request) {
    return request == null ? null : request.operation;
  }

  private static final class AnyOf extends Operation {
    private final Request[] requests;

    AnyOf(Request[] requests) {
      this.requests = requests;
    }

    @Override
    protected void advance() {
      if (scan(requests) != NONE_OVER) {
        finish();
      }
    }

    @Override
    public String describe() {
      return "any of " + requests.length + " requests";
    }
  }
}
