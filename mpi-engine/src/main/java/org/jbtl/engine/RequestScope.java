package org.jbtl.engine;

import java.util.function.Supplier;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jspecify.annotations.Nullable;

/**
 * What a request has of the object that made it.
 *
 * @param starter null unless the request is persistent
 */
record RequestScope(Worker worker, ErrorPolicy policy, @Nullable Supplier<Operation> starter) {
  RequestScope(Worker worker, ErrorPolicy policy) {
    this(worker, policy, null);
  }

  <R extends RequestHandle> R fill(R request, @Nullable Operation operation) {
    request.scope = this;
    request.operation = operation;
    return request;
  }

  /** Runs a call under the worker's lock, and raises its error. */
  <T extends @Nullable Object> T ask(Supplier<T> call) {
    worker.enter();
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }

  void run(Runnable call) {
    worker.enter();
    try {
      call.run();
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }
}
