package org.jbtl.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.Worker;
import org.jspecify.annotations.Nullable;

/**
 * Completes requests. One thread waits for or tests a request at a time, and another may cancel it.
 * Calls on arrays skip requests that are null or inactive; where one among several has failed, they
 * complete the others too and raise {@code ERR_IN_STATUS}.
 */
public final class Requests {
  private static final int NONE_OVER = -1;

  private record Failure(int index, MpiError error, ErrorPolicy policy) {}

  private final RequestScope world;

  Requests(RequestScope world) {
    this.world = world;
  }

  /** Returns whether a request stands for no operation, now or later. */
  public static boolean isNull(RequestHandle request) {
    return request.operation == null && (request.scope == null || request.scope.starter() == null);
  }

  /** Waits for a request and completes it; returns its status if there is a factory. */
  public <S> @Nullable S await(RequestHandle request, @Nullable StatusFactory<S> statuses) {
    RequestScope scope = scopeOf(request);
    Worker worker = scope.worker();
    worker.enter();
    try {
      worker.sendDeferred();
      awaitOperation(worker, request);
      S status = statuses == null ? null : statusOf(request.operation, 0, statuses);
      MpiError error = retire(request);
      if (error != null) {
        throw error;
      }
      return status;
    } catch (RuntimeException e) {
      throw scope.policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Returns whether a request is over, and leaves it as it is. */
  public boolean isOver(RequestHandle request) {
    RequestScope scope = scopeOf(request);
    Worker worker = scope.worker();
    worker.enter();
    try {
      worker.sendDeferred();
      if (!hasEnded(request)) {
        worker.poll();
      }
      return hasEnded(request);
    } catch (RuntimeException e) {
      throw scope.policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Returns the status of a request that {@linkplain #isOver is over}, and leaves it as it is. */
  public static <S> S status(RequestHandle request, StatusFactory<S> statuses) {
    return statusOf(request.operation, 0, statuses);
  }

  /** Cancels a send or receive that has not been matched. It must still be completed or freed. */
  public void cancel(RequestHandle request) {
    scopeOf(request)
        .run(
            () -> {
              if (isNull(request)) {
                throw ErrorClass.REQUEST.error("a null request cannot be cancelled");
              }
              if (request.operation != null) {
                request.operation.cancel();
              }
            });
  }

  /** Makes a request null, and lets its operation run on. */
  public void free(RequestHandle request) {
    RequestScope scope = scopeOf(request);
    Operation running = request.operation;
    request.scope = null;
    request.operation = null;
    if (running == null) {
      return;
    }
    scope.worker().enter();
    try {
      scope.worker().sendDeferred();
      running.disown();
    } catch (RuntimeException e) {
      throw scope.policy().raise(e);
    } finally {
      scope.worker().leave();
    }
  }

  /** Starts a persistent request, which must be inactive. */
  public void start(RequestHandle request) {
    RequestScope scope = scopeOf(request);
    Supplier<Operation> starter = scope.starter();
    scope.worker().enter();
    try {
      if (starter == null || request.operation != null) {
        throw ErrorClass.REQUEST.error(
            starter == null ? "the request has been freed" : "the request is still active");
      }
      request.operation = starter.get();
    } catch (RuntimeException e) {
      throw scope.policy().raise(e);
    } finally {
      scope.worker().leave();
    }
  }

  public void startAll(@Nullable RequestHandle @Nullable [] requests) {
    for (RequestHandle request : present(requests)) {
      if (request == null) {
        throw world.policy().raise(ErrorClass.REQUEST.error("the array holds a null request"));
      }
      start(request);
    }
  }

  /**
   * Completes one request and returns its status, whose index is UNDEFINED if none is active.
   * Unless it may wait, returns null if none is over.
   */
  public <S> @Nullable S any(
      @Nullable RequestHandle @Nullable [] given, boolean wait, StatusFactory<S> statuses) {
    @Nullable RequestHandle[] requests = present(given);
    int index = findOver(requests, wait);
    if (index < 0) {
      return index == NONE_OVER ? null : statusOf(null, ProcessGroup.UNDEFINED, statuses);
    }
    RequestHandle request = Objects.requireNonNull(requests[index]);
    RequestScope scope = scopeOf(request);
    scope.worker().enter();
    S status = statusOf(request.operation, index, statuses);
    MpiError error = retire(request);
    scope.worker().leave();
    if (error != null) {
      throw scope.policy().raise(error);
    }
    return status;
  }

  /**
   * Completes all requests that are over, or waits for one, and returns their statuses; null if
   * none is active.
   */
  public <S> @Nullable List<S> some(
      @Nullable RequestHandle @Nullable [] given, boolean wait, StatusFactory<S> statuses) {
    @Nullable RequestHandle[] requests = present(given);
    if (findOver(requests, wait) == ProcessGroup.UNDEFINED) {
      return null;
    }
    List<S> completed = new ArrayList<>();
    Failure failure = null;
    for (int i = 0; i < requests.length; i++) {
      RequestHandle request = requests[i];
      if (request != null && request.operation != null && hasEnded(request)) {
        Worker worker = scopeOf(request).worker();
        worker.enter();
        completed.add(statusOf(request.operation, i, statuses));
        failure = retire(request, i, failure);
        worker.leave();
      }
    }
    raise(failure);
    return completed;
  }

  /** Returns whether all requests are over, and leaves them as they are. */
  public boolean areOver(@Nullable RequestHandle @Nullable [] given) {
    boolean polled = false;
    for (RequestHandle request : present(given)) {
      if (request != null && request.operation != null && !(polled && hasEnded(request))) {
        if (!isOver(request)) {
          return false;
        }
        polled = true;
      }
    }
    return true;
  }

  /**
   * Waits for all requests and completes them; with a factory, adds a status for each to {@code
   * completed}.
   */
  public <S> void all(
      @Nullable RequestHandle @Nullable [] given,
      @Nullable StatusFactory<S> statuses,
      List<S> completed) {
    @Nullable RequestHandle[] requests = present(given);
    Failure failure = null;
    // Requests mostly share a worker, whose lock is then taken once.
    Worker held = null;
    try {
      for (int i = 0; i < requests.length; i++) {
        RequestHandle request = requests[i];
        if (request != null && request.operation != null) {
          Worker worker = scopeOf(request).worker();
          if (!worker.equals(held)) {
            if (held != null) {
              held.leave();
            }
            held = worker;
            worker.enter();
            worker.sendDeferred();
          }
          awaitOperation(worker, request);
        }
        if (statuses != null) {
          completed.add(statusOf(request == null ? null : request.operation, i, statuses));
        }
        if (request != null) {
          failure = retire(request, i, failure);
        }
      }
    } catch (RuntimeException e) {
      throw world.policy().raise(e);
    } finally {
      if (held != null) {
        held.leave();
      }
    }
    raise(failure);
  }

  static <S> S statusOf(@Nullable Operation operation, int index, StatusFactory<S> statuses) {
    Operation done = operation == null ? Operation.COMPLETED : operation;
    MpiError error = done.error();
    return statuses.create(
        done.source(),
        done.tag(),
        done.bytes(),
        error == null ? 0 : error.errorClass().code(),
        done.isCancelled(),
        index);
  }

  private RequestScope scopeOf(RequestHandle request) {
    RequestScope scope = request.scope;
    return scope == null ? world : scope;
  }

  private @Nullable RequestHandle[] present(@Nullable RequestHandle @Nullable [] requests) {
    if (requests == null) {
      throw world.policy().raise(ErrorClass.ARG.error("the argument requests is null"));
    }
    return requests;
  }

  /** Without the lock of the request's worker, false is only a hint. */
  private static boolean hasEnded(RequestHandle request) {
    Operation operation = request.operation;
    return operation == null || operation.isDone();
  }

  private static void awaitOperation(Worker worker, RequestHandle request) {
    Operation running = request.operation;
    // The wait tests this too, but is never inlined, and most of a window is done by now.
    if (running != null && !running.isDone()) {
      running.tryComplete();
      worker.awaitQuietly(running);
    }
  }

  /** Lets go of a finished operation, and returns its error. */
  private static @Nullable MpiError retire(RequestHandle request) {
    Operation done = request.operation;
    if (done == null) {
      return null;
    }
    MpiError error = done.error();
    if (error != null && done.isSuspended()) {
      return error;
    }
    request.operation = null;
    done.release();
    return error;
  }

  private @Nullable Failure retire(RequestHandle request, int index, @Nullable Failure earlier) {
    MpiError error = retire(request);
    return error == null || earlier != null
        ? earlier
        : new Failure(index, error, scopeOf(request).policy());
  }

  private static void raise(@Nullable Failure failure) {
    if (failure != null) {
      String what = "request " + failure.index + " failed with " + failure.error.describe();
      throw failure.policy.raise(new MpiError(ErrorClass.IN_STATUS, what, failure.error));
    }
  }

  /** Returns the index of a finished request, NONE_OVER, or UNDEFINED if none is active. */
  private int findOver(@Nullable RequestHandle[] requests, boolean wait) {
    RequestScope scope = null;
    for (int i = 0; scope == null && i < requests.length; i++) {
      RequestHandle request = requests[i];
      scope = request == null || request.operation == null ? null : request.scope;
    }
    if (scope == null) {
      return ProcessGroup.UNDEFINED;
    }
    Worker worker = scope.worker();
    worker.enter();
    try {
      worker.sendDeferred();
      int index = scan(requests);
      if (index != NONE_OVER) {
        return index;
      }
      if (!wait) {
        worker.poll();
        return scan(requests);
      }
      for (int polls = 0; index == NONE_OVER; polls++) {
        if (!worker.pollBriefly(polls)) {
          worker.await(new AnyOf(requests));
        }
        index = scan(requests);
      }
      return index;
    } catch (RuntimeException e) {
      throw world.policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  private static int scan(@Nullable RequestHandle[] requests) {
    for (int i = 0; i < requests.length; i++) {
      RequestHandle request = requests[i];
      if (request != null && request.operation != null && hasEnded(request)) {
        return i;
      }
    }
    return NONE_OVER;
  }

  private static final class AnyOf extends PolledOperation {
    private final @Nullable RequestHandle[] requests;

    AnyOf(@Nullable RequestHandle[] requests) {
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
