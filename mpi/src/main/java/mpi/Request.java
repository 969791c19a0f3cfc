package mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jbtl.engine.RequestHandle;
import org.jbtl.engine.Requests;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking operation. A wait or a successful test completes it, and it becomes null. If it is
 * freed or dropped instead, the operation runs on and its buffer stays alive. One thread waits for
 * or tests a request at a time.
 *
 * <p>The calls on arrays skip requests that are null or inactive. Where an operation among several
 * has failed, they complete the others too and raise {@code ERR_IN_STATUS}.
 */
@SuppressWarnings("exports") // the superclass has no member that a program could name
public class Request extends RequestHandle implements Freeable {
  Request() {}

  /** Returns whether the request stands for no operation, now or later. */
  public final boolean isNull() {
    return Requests.isNull(this);
  }

  /** Waits until the operation is complete. */
  public final void waitFor() throws MPIException {
    Library.engine().requests().await(this, null);
  }

  /** Waits until the operation is complete, and returns its status. */
  public final Status waitStatus() throws MPIException {
    return Objects.requireNonNull(Library.engine().requests().await(this, Status.FACTORY));
  }

  /** Completes the operation and returns true, or returns false if it is not over. */
  public final boolean test() throws MPIException {
    boolean over = Library.engine().requests().isOver(this);
    if (over) {
      waitFor();
    }
    return over;
  }

  /** Completes the operation and returns its status, or returns null if it is not over. */
  public final @Nullable Status testStatus() throws MPIException {
    return Library.engine().requests().isOver(this) ? waitStatus() : null;
  }

  /** As {@link #testStatus}, but leaves the request as it is. */
  public final @Nullable Status getStatus() throws MPIException {
    return Library.engine().requests().isOver(this) ? Requests.status(this, Status.FACTORY) : null;
  }

  /** Cancels a send or receive that has not been matched. It must still be completed or freed. */
  public final void cancel() throws MPIException {
    Library.engine().requests().cancel(this);
  }

  /** Makes the request null, and lets its operation run on. Does nothing to a null request. */
  @Override
  public void free() throws MPIException {
    if (!isNull() && Library.isRunning()) {
      Library.engine().requests().free(this);
    }
  }

  /** Waits for one request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** As {@link #waitAny}, with the index in the status. */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return Objects.requireNonNull(Library.engine().requests().any(requests, true, Status.FACTORY));
  }

  /** Completes one request and returns its index, or {@link MPI#UNDEFINED} if none is over. */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** As {@link #waitAnyStatus}, but returns null if some are active and none is over. */
  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    return Library.engine().requests().any(requests, false, Status.FACTORY);
  }

  /** Waits for all the requests. */
  public static void waitAll(Request[] requests) throws MPIException {
    Library.engine().requests().all(requests, null, List.of());
  }

  /** Waits for all the requests, and returns a status for each. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    List<Status> statuses = new ArrayList<>();
    Library.engine().requests().all(requests, Status.FACTORY, statuses);
    return statuses.toArray(new Status[0]);
  }

  /** Completes all the requests and returns true, or completes none and returns false. */
  public static boolean testAll(Request[] requests) throws MPIException {
    boolean over = Library.engine().requests().areOver(requests);
    if (over) {
      waitAll(requests);
    }
    return over;
  }

  /** As {@link #testAll}, with a status for each request, or null. */
  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    return Library.engine().requests().areOver(requests) ? waitAllStatus(requests) : null;
  }

  /**
   * Waits for at least one request and returns the indices of all that are over; null if none is
   * active.
   */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return indices(waitSomeStatus(requests));
  }

  /** As {@link #waitSome}, with the indices in the statuses. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    return some(requests, true);
  }

  /** As {@link #waitSome}, but returns an empty array rather than wait. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return indices(testSomeStatus(requests));
  }

  /** As {@link #testSome}, with the indices in the statuses. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    return some(requests, false);
  }

  private static Status @Nullable [] some(Request[] requests, boolean wait) throws MPIException {
    List<Status> statuses = Library.engine().requests().some(requests, wait, Status.FACTORY);
    return statuses == null ? null : statuses.toArray(new Status[0]);
  }

  private static int @Nullable [] indices(Status @Nullable [] statuses) {
    if (statuses == null) {
      return null;
    }
    int[] indices = new int[statuses.length];
    for (int i = 0; i < indices.length; i++) {
      indices[i] = statuses[i].getIndex();
    }
    return indices;
  }
}
