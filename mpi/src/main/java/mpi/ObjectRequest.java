package mpi;

import org.jbtl.engine.Communicator;
import org.jbtl.engine.ReceivedObject;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking receive of an object. It may be completed as any request is, or by {@link #get}.
 * One thread uses it at a time.
 *
 * @param <T> the object's type
 */
public final class ObjectRequest<T extends @Nullable Object> extends Request {
  private final Class<?> type;
  private final ReceivedObject received;

  @SuppressWarnings("this-escape") // the engine only fills the request in
  ObjectRequest(Communicator on, Class<?> type, int source, int tag) {
    this.type = type;
    received = on.objects().startReceive(source, tag, this);
  }

  /**
   * Waits for the object and returns it, the same on each call. A receive that was cancelled, or
   * from {@link MPI#PROC_NULL}, gives null.
   */
  @SuppressWarnings({"unchecked", "NullAway"}) // the engine has checked its class
  public T get() throws MPIException {
    waitFor();
    return (T) received.value(type);
  }

  /** Waits for the object, and returns its sender's rank. */
  public int getSource() throws MPIException {
    waitFor();
    return received.source();
  }

  /** Waits for the object, and returns its tag. */
  public int getTag() throws MPIException {
    waitFor();
    return received.tag();
  }
}
