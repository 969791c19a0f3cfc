package mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jbtl.engine.RequestHandle;
import org.jbtl.engine.Requests;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking operation, which a wait or a successful test completes. One thread uses it at a
 * time. Calls on arrays skip requests that are null or inactive.
 */
@SuppressWarnings("exports") // the superclass has no member that a program could name
public class Request extends RequestHandle {
  /** The type of a receive. */
  @Nullable Datatype type;

  /** Stores the objects of a receive. */
  @Nullable Runnable onCompletion;

  Request() {}

  /** Waits until the operation is complete. */
  public Status Wait() {
    return completed(Objects.requireNonNull(MPI.engine().requests().await(this, Status.FACTORY)));
  }

  /** Completes the operation, or returns null if it is not over. */
  public @Nullable Status Test() {
    return MPI.engine().requests().isOver(this) ? Wait() : null;
  }

  /** Returns whether the request stands for no operation. */
  public boolean Is_null() {
    return Requests.isNull(this);
  }

  /** Cancels a send or receive that has not been matched. It must still be completed. */
  public void Cancel() {
    MPI.engine().requests().cancel(this);
  }

  /**
   * Makes the request null, and lets its operation run on; a receive of objects then stores
   * nothing.
   */
  public void Free() {
    onCompletion = null;
    MPI.engine().requests().free(this);
  }

  /** Does nothing, as in MPJ Express, whose programs may call it. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  /** Completes one request; the status's index is {@link MPI#UNDEFINED} if none is active. */
  public static Status Waitany(Request[] requests) {
    return completedAmong(
        requests,
        Objects.requireNonNull(MPI.engine().requests().any(requests, true, Status.INDEXED)));
  }

  /** As {@link #Waitany}, but returns null if none is over. */
  public static @Nullable Status Testany(Request[] requests) {
    Status status = MPI.engine().requests().any(requests, false, Status.INDEXED);
    return status == null ? null : completedAmong(requests, status);
  }

  /** Waits for all the requests, and returns a status for each. */
  public static Status[] Waitall(Request[] requests) {
    List<Status> statuses = new ArrayList<>(requests.length);
    MPI.engine().requests().all(requests, Status.INDEXED, statuses);
    return completedAmong(requests, statuses);
  }

  /** Completes all the requests, or none and returns null. */
  public static Status @Nullable [] Testall(Request[] requests) {
    return MPI.engine().requests().areOver(requests) ? Waitall(requests) : null;
  }

  /**
   * Waits for at least one request, and completes all that are over; returns null if none is
   * active.
   */
  public static Status @Nullable [] Waitsome(Request[] requests) {
    return some(requests, true);
  }

  /** As {@link #Waitsome}, but returns an empty array rather than wait. */
  public static Status @Nullable [] Testsome(Request[] requests) {
    return some(requests, false);
  }

  private static Status @Nullable [] some(Request[] requests, boolean wait) {
    List<Status> statuses = MPI.engine().requests().some(requests, wait, Status.INDEXED);
    return statuses == null ? null : completedAmong(requests, statuses);
  }

  private static Status[] completedAmong(Request[] requests, List<Status> statuses) {
    for (Status status : statuses) {
      var _ = completedAmong(requests, status);
    }
    return statuses.toArray(new Status[0]);
  }

  private static Status completedAmong(Request[] requests, Status status) {
    return status.index < 0 || requests[status.index] == null
        ? status
        : requests[status.index].completed(status);
  }

  private Status completed(Status status) {
    Runnable action = onCompletion;
    onCompletion = null;
    if (action != null) {
      action.run();
    }
    return type == null ? status : status.received(type);
  }
}
