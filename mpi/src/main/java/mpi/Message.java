package mpi;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.p2p.Arrival;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.PointToPoint;
import org.jspecify.annotations.Nullable;

/**
 * A message that a matched probe has taken, so that no other receive can: the safe way to probe
 * under threads. One thread uses an instance at a time.
 */
public final class Message {
  private ErrorPolicy policy = Library.WORLD_POLICY;
  private @Nullable Channel channel;
  private @Nullable Arrival arrival;

  /** Creates a null message. */
  public Message() {}

  /** Returns whether no message has been probed, or it has been received. */
  public boolean isNull() {
    return channel == null;
  }

  /** Returns whether the probe was of {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return channel != null && arrival == null;
  }

  /** Waits for a message that fits, and takes it. */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return Objects.requireNonNull(probe(source, tag, comm, true));
  }

  /** Takes a message that fits, or returns null if there is none. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return probe(source, tag, comm, false);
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
    Engine engine = Library.enter();
    try {
      if (channel == null) {
        throw ErrorClass.REQUEST.error("the message is null: probe first");
      }
      Operation receive =
          arrival == null
              ? Operation.FROM_NOBODY
              : PointToPoint.receive(channel, buf, count, Datatype.committed(type), arrival);
      channel = null;
      arrival = null;
      return new Request(receive, policy);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      engine.leave();
    }
  }

  private @Nullable Status probe(int source, int tag, Comm comm, boolean wait) throws MPIException {
    if (comm == null) {
      throw Library.raise(CommBase.nullCommunicator());
    }
    Channel probed = comm.enterChannel();
    try {
      Arrival found =
          source == MPI.PROC_NULL ? null : PointToPoint.probe(probed, source, tag, wait, true);
      if (found == null && source != MPI.PROC_NULL) {
        return null;
      }
      policy = comm.policy;
      channel = probed;
      arrival = found;
      return found == null ? Status.of(Operation.FROM_NOBODY) : Status.of(found);
    } catch (RuntimeException e) {
      throw comm.raise(e);
    } finally {
      comm.leave();
    }
  }
}
