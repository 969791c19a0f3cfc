package mpi;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.engine.MatchedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message that a matched probe has taken, so that no other receive can: the safe way to probe
 * under threads. One thread uses an instance at a time.
 */
public final class Message {
  private final MatchedMessage handle = new MatchedMessage();

  /** Creates a null message. */
  public Message() {}

  /** Returns whether no message has been probed, or it has been received. */
  public boolean isNull() {
    return handle.isNull();
  }

  /** Returns whether the probe was of {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return handle.isFromNobody();
  }

  /** Waits for a message that fits, and takes it. */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return Objects.requireNonNull(
        Comm.handleOf(comm).messaging().probe(source, tag, true, handle, Status.FACTORY));
  }

  /** Takes a message that fits, or returns null if there is none. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return Comm.handleOf(comm).messaging().probe(source, tag, false, handle, Status.FACTORY);
  }

  /** Receives the message. */
  public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return imRecv(buf, count, type).waitStatus();
  }

  /** Starts to receive the message. */
  public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv((Object) buf, count, type);
  }

  /** Starts to receive the message into any kind of buffer. */
  public Request imRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return handle.startReceive(
        Library.engine(), buf, 0, count, Datatype.typeOf(type), new Request());
  }
}
