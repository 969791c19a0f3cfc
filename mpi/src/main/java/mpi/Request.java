package mpi;

import java.util.Objects;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking operation. A wait or a successful test completes it, and it becomes null. If it is
 * freed or dropped instead, the operation runs on and its buffer stays alive. One thread waits for
 * or tests a request at a time.
 *
 * <p>The calls on arrays skip requests that are null or inactive. Where an operation among several
 * has failed, they complete the others too and raise {@code ERR_IN_STATUS}.
 */
public class Request implements Freeable {
  final ErrorPolicy policy;

  /** Null once the request is null or, if persistent, while it is inactive. */
  @Nullable Operation operation;

  Request(@Nullable Operation operation, ErrorPolicy policy) {
    this.operation = operation;
    this.policy = policy;
  }

  /** Returns whether the request stands for no operation, now or later. */
  public final boolean isNull() {
    return operation == null && !canStart();
  }

  /** Waits until the operation is complete. */
  public final void waitFor() throws MPIException {
    Engine engine = Library.enter();
    try {
      await(engine);
      retire();
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Waits until the operation is complete, and returns its status. */
  public final Status waitStatus() throws MPIException {
    Engine engine = Library.enter();
    try {
      await(engine);
      Status status = status();
      retire();
      return status;
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Completes the operation and returns true, or returns false if it is not over. */
  public final boolean test() throws MPIException {
    Engine engine = Library.enter();
    try {
      if (!poll(engine)) {
        return false;
      }
      retire();
      return true;
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Completes the operation and returns its status, or returns null if it is not over. */
  public final @Nullable Status testStatus() throws MPIException {
    return getStatus() == null ? null : waitStatus();
  }

  /** As {@link #testStatus}, but leaves the request as it is. */
  public final @Nullable Status getStatus() throws MPIException {
    Engine engine = Library.enter();
    try {
      return poll(engine) ? status() : null;
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Cancels a send or receive that has not been matched. It must still be completed or freed. */
  public final void cancel() throws MPIException {
    Engine engine = Library.enter();
    try {
      if (isNull()) {
        throw ErrorClass.REQUEST.error("a null request cannot be cancelled");
      }
      if (operation != null) {
        operation.cancel();
      }
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  /** Makes the request null, and lets its operation run on. Does nothing to a null request. */
  @Override
  public void free() throws MPIException {
    Operation running = operation;
    if (running != null) {
      Engine engine = Library.enter();
      try {
        operation = null;
        engine.sendDeferred();
        running.disown();
      } catch (RuntimeException e) {
        throw policy.raise(e);
      } finally {
        engine.leave();
      }
    }
  }

  /** Waits for one request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** As {@link #waitAny}, with the index in the status. */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return Objects.requireNonNull(Requests.any(requests, true));
  }

  /** Completes one request and returns its index, or {@link MPI#UNDEFINED} if none is over. */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** As {@link #waitAnyStatus}, but returns null if some are active and none is over. */
  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    return Requests.any(requests, false);
  }

  /** Waits for all the requests. */
  public static void waitAll(Request[] requests) throws MPIException {
    Requests.all(requests, true, null);
  }

  /** Waits for all the requests, and returns a status for each. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    Status[] statuses = new Status[Library.require(requests, "requests").length];
    Requests.all(requests, true, statuses);
    return statuses;
  }

  /** Completes all the requests and returns true, or completes none and returns false. */
  public static boolean testAll(Request[] requests) throws MPIException {
    return Requests.all(requests, false, null);
  }

  /** As {@link #testAll}, with a status for each request, or null. */
  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    Status[] statuses = new Status[Library.require(requests, "requests").length];
    return Requests.all(requests, false, statuses) ? statuses : null;
  }

  /**
   * Waits for at least one request and returns the indices of all that are over; null if none is
   * active.
   */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return Requests.indices(waitSomeStatus(requests));
  }

  /** As {@link #waitSome}, with the indices in the statuses. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    return Requests.some(requests, true);
  }

  /** As {@link #waitSome}, but returns an empty array rather than wait. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return Requests.indices(testSomeStatus(requests));
  }

  /** As {@link #testSome}, with the indices in the statuses. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    return Requests.some(requests, false);
  }

  boolean canStart() {
    return false;
  }

  final void await(Engine engine) {
    engine.sendDeferred();
    awaitOperation(engine);
  }

  /** As {@link #await}, once what was held back has been sent. */
  final void awaitOperation(Engine engine) {
    Operation running = operation;
    // The wait tests this too, but is never inlined, and most of a window is done by now.
    if (running != null && !running.isDone()) {
      running.hasten();
      engine.awaitQuietly(running);
    }
  }

  final Status status() {
    return Status.of(operation == null ? Operation.COMPLETED : operation);
  }

  /** Lets go of a finished operation, and throws its error if it has one. */
  final void retire() {
    Operation done = operation;
    if (done != null) {
      MpiError error = done.error();
      operation = null;
      done.release();
      if (error != null) {
        throw error;
      }
    }
  }

  private boolean poll(Engine engine) {
    engine.sendDeferred();
    Operation running = operation;
    if (running != null && !running.isDone()) {
      engine.poll();
    }
    return running == null || running.isDone();
  }
}
