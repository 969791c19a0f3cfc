package mpi;

import java.nio.Buffer;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.PointToPoint;
import org.jbtl.mpi.internal.p2p.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * The nonblocking and persistent sends and receives of {@link Comm}. Each comes in the form that
 * old class files link to, with a {@link Buffer}, and in one that takes any kind of buffer.
 */
abstract class RequestCalls extends PointToPointCalls {
  RequestCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Starts a {@link #send}. */
  public Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Starts a {@link #send} on any kind of buffer. */
  public Request iSend(@Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Starts a {@link #bSend}. */
  public Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /** Starts a {@link #bSend} on any kind of buffer. */
  public Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /** Starts an {@link #sSend}. */
  public Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /** Starts an {@link #sSend} on any kind of buffer. */
  public Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /** Starts an {@link #rSend}. */
  public Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Starts an {@link #rSend} on any kind of buffer. */
  public Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return start(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Starts a {@link #recv}. */
  public Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return startReceive(buf, count, type, source, tag);
  }

  /** Starts a {@link #recv} on any kind of buffer. */
  public Request iRecv(@Nullable Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    return startReceive(buf, count, type, source, tag);
  }

  /** Prepares a persistent {@link #send}. */
  public Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #send} on any kind of buffer. */
  public Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #bSend}. */
  public Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #bSend} on any kind of buffer. */
  public Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #sSend}. */
  public Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #sSend} on any kind of buffer. */
  public Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #rSend}. */
  public Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #rSend} on any kind of buffer. */
  public Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return persist(SendMode.NONBLOCKING, buf, count, type, dest, tag);
  }

  /** Prepares a persistent {@link #recv}. */
  public Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return persistReceive(buf, count, type, source, tag);
  }

  /** Prepares a persistent {@link #recv} on any kind of buffer. */
  public Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return persistReceive(buf, count, type, source, tag);
  }

  private Request start(
      SendMode mode, @Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      return request(
          PointToPoint.send(channel, mode, buf, count, Datatype.committed(type), dest, tag));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private Request startReceive(@Nullable Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      return request(
          PointToPoint.receive(channel, buf, count, Datatype.committed(type), source, tag));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private Prequest persist(
      SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      TypeMap map = Datatype.committed(type);
      PointToPoint.checkSend(channel, buf, count, map, dest, tag);
      return new Prequest(
          () -> PointToPoint.send(channel, mode, buf, count, map, dest, tag), policy);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private Prequest persistReceive(
      @Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
    Channel channel = enterChannel();
    try {
      TypeMap map = Datatype.committed(type);
      PointToPoint.checkReceive(channel, buf, count, map, source, tag);
      return new Prequest(
          () -> PointToPoint.receive(channel, buf, count, map, source, tag), policy);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }
}
