package org.jbtl.mpi.internal.p2p;

import static org.jbtl.mpi.internal.Operation.ANY_SOURCE;
import static org.jbtl.mpi.internal.Operation.ANY_TAG;
import static org.jbtl.mpi.internal.Operation.PROC_NULL;

import java.lang.foreign.Arena;
import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a program's sends, receives and probes, and starts them. */
public final class PointToPoint {
  private PointToPoint() {}

  /** Starts a send. Short data leaves at once, and gives {@link Operation#COMPLETED}. */
  public static Operation send(
      Channel channel,
      SendMode mode,
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    return mode != SendMode.SYNCHRONOUS
            && Shortcut.send(
                channel, buffer, count, type, destination, tag, mode == SendMode.NONBLOCKING)
        ? Operation.COMPLETED
        : sendAny(channel, mode, buffer, count, type, destination, tag);
  }

  /** Starts a standard send whose memory may be overwritten by the receive that is to follow. */
  public static Operation sendBeforeReceive(
      Channel channel,
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag,
      @Nullable Object receiveBuffer,
      long receiveCount,
      TypeMap receiveType) {
    if (Shortcut.send(channel, buffer, count, type, destination, tag, false)) {
      return Operation.COMPLETED;
    }
    Convertor outgoing = channel.scratch();
    Convertor incoming = channel.messenger.secondScratch;
    boolean overlaps;
    try {
      type.bind(outgoing, buffer, 0, count, false);
      overlaps =
          receiveType
              .bind(incoming, receiveBuffer, 0, receiveCount, true)
              .memory()
              .overlaps(outgoing.memory());
    } finally {
      outgoing.clear();
      incoming.clear();
    }
    return sendAny(
        channel,
        overlaps ? SendMode.FROM_COPY : SendMode.STANDARD,
        buffer,
        count,
        type,
        destination,
        tag);
  }

  private static Operation sendAny(
      Channel channel,
      SendMode mode,
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    checkDestination(channel, destination, tag);
    Convertor data = channel.scratch();
    try {
      type.bind(data, buffer, 0, count, false);
      if (destination == PROC_NULL
          || (mode != SendMode.SYNCHRONOUS
              && channel.trySend(data, destination, tag, mode == SendMode.NONBLOCKING))) {
        return Operation.COMPLETED;
      }
      return start(channel, mode, data, destination, tag);
    } finally {
      data.clear();
    }
  }

  public static Operation receive(
      Channel channel, @Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    Receive inLine = Shortcut.post(channel, buffer, count, type, source, tag);
    return inLine != null ? inLine : receiveAny(channel, buffer, count, type, source, tag);
  }

  private static Operation receiveAny(
      Channel channel, @Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    if (source == PROC_NULL) {
      checkReceive(channel, buffer, count, type, source, tag);
      return Operation.FROM_NOBODY;
    }
    checkSource(channel, source, tag);
    Receive receive = channel.newReceive();
    type.bind(receive.data(), buffer, 0, count, true);
    channel.start(receive, source, tag);
    return receive;
  }

  public static Operation receive(
      Channel channel, @Nullable Object buffer, long count, TypeMap type, Arrival taken) {
    Receive receive = channel.newReceive();
    type.bind(receive.data(), buffer, 0, count, true);
    channel.start(receive, taken);
    return receive;
  }

  /** See {@link Channel#probe}. */
  public static @Nullable Arrival probe(
      Channel channel, int source, int tag, boolean wait, boolean take) {
    checkSource(channel, source, tag);
    if (wait) {
      return channel.awaitMessage(source, tag, take);
    }
    Arrival arrival = channel.probe(source, tag, take);
    if (arrival == null) {
      channel.engine().poll();
      arrival = channel.probe(source, tag, take);
    }
    return arrival;
  }

  public static void checkSend(
      Channel channel,
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    checkDestination(channel, destination, tag);
    type.bind(channel.scratch(), buffer, 0, count, false).clear();
  }

  public static void checkReceive(
      Channel channel, @Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    checkSource(channel, source, tag);
    type.bind(channel.scratch(), buffer, 0, count, true).clear();
  }

  private static Operation start(
      Channel channel, SendMode mode, Convertor data, int destination, int tag) {
    if (mode == SendMode.BUFFERED) {
      channel.engine().sendBuffer().send(channel, data, destination, tag);
      return Operation.COMPLETED;
    }
    Send send = channel.newSend();
    if (mode == SendMode.FROM_COPY) {
      long size = data.size();
      Object copy = size < 1 << 30 ? new byte[(int) size] : Arena.ofAuto().allocate(size);
      data.pack(send.data().prepare(copy).memory(), 0, size);
    } else {
      send.data().prepareLike(data);
    }
    channel.start(send, destination, tag, mode == SendMode.SYNCHRONOUS);
    return send;
  }

  private static void checkDestination(Channel channel, int destination, int tag) {
    if (tag < 0) {
      throw badTag(tag);
    }
    if (!channel.hasRank(destination) && destination != PROC_NULL) {
      throw badRank(channel, destination);
    }
  }

  private static void checkSource(Channel channel, int source, int tag) {
    if (tag < 0 && tag != ANY_TAG) {
      throw badTag(tag);
    }
    if (!channel.hasRank(source) && source != ANY_SOURCE && source != PROC_NULL) {
      throw badRank(channel, source);
    }
  }

  private static MpiError badTag(int tag) {
    return ErrorClass.TAG.error("tag " + tag + " is not from 0 to " + Integer.MAX_VALUE);
  }

  private static MpiError badRank(Channel channel, int rank) {
    return ErrorClass.RANK.error("there is no rank " + rank + " among " + channel.size());
  }
}
