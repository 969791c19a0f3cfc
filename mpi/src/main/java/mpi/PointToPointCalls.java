package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.Packing;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.p2p.Arrival;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.PointToPoint;
import org.jbtl.mpi.internal.p2p.SendMode;
import org.jbtl.mpi.internal.p2p.Shortcut;
import org.jspecify.annotations.Nullable;

/** The blocking sends, receives and probes of {@link Comm}, and packing. */
abstract class PointToPointCalls extends CommBase {
  PointToPointCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Sends, and returns when {@code buf} may be reused; that may be only once it is received. */
  public void send(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    send(SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /** As {@link #send(Object, int, Datatype, int, int)}, for any count. */
  public void send(@Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    send(SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /** Sends without waiting for the receiver, through the buffer of {@link MPI#attachBuffer}. */
  public void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    send(SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /** Sends, and returns only once a receive has matched the message. */
  public void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    send(SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /** Sends to a rank that has already posted its receive. */
  public void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    send(SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /** Receives at most {@code count} items. Only the elements that arrive change. */
  public Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recv(buf, (long) count, type, source, tag);
  }

  /** As {@link #recv(Object, int, Datatype, int, int)}, for any count. */
  public Status recv(@Nullable Object buf, long count, Datatype type, int source, int tag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      return receive(channel, buf, count, Datatype.committed(type), source, tag);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Sends and receives at once, so that a cycle of such calls cannot deadlock. */
  public Status sendRecv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      TypeMap incoming = Datatype.committed(recvtype);
      PointToPoint.checkReceive(channel, recvbuf, recvcount, incoming, source, recvtag);
      Operation send =
          PointToPoint.sendBeforeReceive(
              channel,
              sendbuf,
              sendcount,
              Datatype.committed(sendtype),
              dest,
              sendtag,
              recvbuf,
              recvcount,
              incoming);
      if (send.equals(Operation.COMPLETED)) {
        return receive(channel, recvbuf, recvcount, incoming, source, recvtag);
      }
      return complete(
          channel,
          send,
          PointToPoint.receive(channel, recvbuf, recvcount, incoming, source, recvtag));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** As {@link #sendRecv}, with the message received taking the place of the one sent. */
  public Status sendRecvReplace(
      @Nullable Object buf,
      int count,
      Datatype type,
      int dest,
      int sendtag,
      int source,
      int recvtag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      TypeMap map = Datatype.committed(type);
      PointToPoint.checkReceive(channel, buf, count, map, source, recvtag);
      Operation send =
          PointToPoint.send(channel, SendMode.FROM_COPY, buf, count, map, dest, sendtag);
      return complete(
          channel, send, PointToPoint.receive(channel, buf, count, map, source, recvtag));
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Waits for a message that fits, and describes it without receiving it. */
  public Status probe(int source, int tag) throws MPIException {
    return Objects.requireNonNull(probe(source, tag, true));
  }

  /** As {@link #probe}, but returns null if there is no such message yet. */
  public @Nullable Status iProbe(int source, int tag) throws MPIException {
    return probe(source, tag, false);
  }

  /** Appends the data to {@code outbuf} at {@code position}, and returns the position after it. */
  public int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    current();
    try {
      Convertor data = Datatype.committed(type).bind(new Convertor(), inbuf, 0, incount, false);
      return Packing.pack(data, present(outbuf, "outbuf"), position);
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Takes data from {@code inbuf} at {@code position}, and returns the position after it. */
  public int unpack(
      byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
      throws MPIException {
    current();
    try {
      Convertor data = Datatype.committed(type).bind(new Convertor(), outbuf, 0, outcount, true);
      return Packing.unpack(present(inbuf, "inbuf"), position, data);
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Returns the bytes that {@link #pack} takes for this data. */
  public int packSize(int incount, Datatype type) throws MPIException {
    current();
    try {
      return Packing.size(incount, Datatype.map(type));
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  private void send(
      SendMode mode, @Nullable Object buf, long count, Datatype type, int dest, int tag)
      throws MPIException {
    Channel channel = enterChannel();
    try {
      Operation send =
          PointToPoint.send(channel, mode, buf, count, Datatype.committed(type), dest, tag);
      if (!send.equals(Operation.COMPLETED)) {
        channel.engine().await(send);
        send.release();
      }
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private @Nullable Status probe(int source, int tag, boolean wait) throws MPIException {
    Channel channel = enterChannel();
    try {
      if (source == MPI.PROC_NULL) {
        return Status.of(Operation.FROM_NOBODY);
      }
      Arrival arrival = PointToPoint.probe(channel, source, tag, wait, false);
      return arrival == null ? null : Status.of(arrival);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private static Status receive(
      Channel channel, @Nullable Object buf, long count, TypeMap type, int source, int tag) {
    int length = Shortcut.receive(channel, buf, count, type, source, tag);
    return length == Shortcut.DECLINED
        ? complete(channel, PointToPoint.receive(channel, buf, count, type, source, tag))
        : Status.of(source, Shortcut.lastTag(channel), length);
  }

  private static Status complete(Channel channel, Operation send, Operation receive) {
    channel.engine().awaitQuietly(send);
    MpiError failure = send.error();
    send.release();
    if (failure != null) {
      receive.cancel();
      channel.engine().awaitQuietly(receive);
      throw failure;
    }
    return complete(channel, receive);
  }

  private static Status complete(Channel channel, Operation receive) {
    channel.engine().await(receive);
    Status status = Status.of(receive);
    receive.release();
    return status;
  }
}
