package org.jbtl.engine;

import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's sends, receives and probes. Where a short message is over in one call to {@link
 * PointToPoint}, that takes the lock, so that the rest is small enough to be compiled into the
 * program.
 */
public final class Messaging {
  private final Context context;
  private final Worker worker;
  private final ErrorPolicy policy;
  private final RequestScope scope;

  /** The context's own, one load nearer. */
  private @Nullable Channel channel;

  Messaging(Context context, RequestScope scope) {
    this.context = context;
    this.worker = context.worker();
    this.policy = scope.policy();
    this.scope = scope;
  }

  /** Sends, and returns when the mode says. */
  public void send(
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int destination,
      int tag) {
    try {
      Operation send =
          PointToPoint.send(
              channel(), mode, buffer, offset, count, type.committed(), destination, tag);
      if (!send.equals(Operation.COMPLETED)) {
        completeSend(send);
      }
    } catch (RuntimeException e) {
      throw policy.raise(e);
    }
  }

  public <R extends RequestHandle> R startSend(
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int destination,
      int tag,
      R request) {
    try {
      return scope.fill(
          request, beginSend(mode, buffer, offset, count, type.committed(), destination, tag));
    } catch (RuntimeException e) {
      throw policy.raise(e);
    }
  }

  /** Makes {@code request} a persistent send. */
  public <R extends RequestHandle> R prepareSend(
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int destination,
      int tag,
      R request) {
    return scope.ask(
        () -> {
          TypeMap map = type.committed();
          PointToPoint.checkSend(channel(), buffer, offset, count, map, destination, tag);
          return new RequestScope(
                  worker,
                  policy,
                  () -> beginSend(mode, buffer, offset, count, map, destination, tag))
              .fill(request, null);
        });
  }

  /** Receives at most {@code count} items. Only the elements that arrive change. */
  public <S> S receive(
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int source,
      int tag,
      StatusFactory<S> statuses) {
    try {
      return receive(buffer, offset, count, type.committed(), source, tag, statuses);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    }
  }

  public <R extends RequestHandle> R startReceive(
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int source,
      int tag,
      R request) {
    worker.enter();
    try {
      return scope.fill(
          request, beginReceive(buffer, offset, count, type.committed(), source, tag));
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Makes {@code request} a persistent receive. */
  public <R extends RequestHandle> R prepareReceive(
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      int source,
      int tag,
      R request) {
    return scope.ask(
        () -> {
          TypeMap map = type.committed();
          PointToPoint.checkReceive(channel(), buffer, offset, count, map, source, tag);
          return new RequestScope(
                  worker, policy, () -> beginReceive(buffer, offset, count, map, source, tag))
              .fill(request, null);
        });
  }

  /** Sends and receives at once. The two buffers may overlap, or be the same. */
  public <S> S sendReceive(
      @Nullable Object sent,
      long sentOffset,
      long sentCount,
      DataType sentType,
      int destination,
      int sendTag,
      @Nullable Object received,
      long receivedOffset,
      long receivedCount,
      DataType receivedType,
      int source,
      int receiveTag,
      StatusFactory<S> statuses) {
    worker.enter();
    try {
      Channel on = channel();
      TypeMap incoming = receivedType.committed();
      PointToPoint.checkReceive(
          on, received, receivedOffset, receivedCount, incoming, source, receiveTag);
      TypeMap outgoing = sentType.committed();
      SendMode mode =
          PointToPoint.modeBeforeReceive(
              on,
              sent,
              sentOffset,
              sentCount,
              outgoing,
              destination,
              received,
              receivedOffset,
              receivedCount,
              incoming);
      Operation send =
          PointToPoint.send(on, mode, sent, sentOffset, sentCount, outgoing, destination, sendTag);
      if (send.equals(Operation.COMPLETED)) {
        return receive(
            received, receivedOffset, receivedCount, incoming, source, receiveTag, statuses);
      }
      return complete(
          send,
          PointToPoint.receive(
              on, received, receivedOffset, receivedCount, incoming, source, receiveTag),
          statuses);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }

  /**
   * Describes the oldest message that fits. Unless it may wait, returns null if there is none.
   *
   * @param taken gets the message, which no other receive then can; null leaves it
   */
  public <S> @Nullable S probe(
      int source,
      int tag,
      boolean wait,
      @Nullable MatchedMessage taken,
      StatusFactory<S> statuses) {
    worker.enter();
    try {
      if (taken == null) {
        int sender = wait ? PointToPoint.likelySource(channel(), source, tag) : source;
        long length = PointToPoint.probeNext(channel(), sender, tag, wait);
        if (length != Channel.NOT_NEXT) {
          return statuses.create(sender, channel().nextTag(), length, 0, false, 0);
        }
      }
      UnexpectedMessage found =
          source == Operation.PROC_NULL
              ? null
              : PointToPoint.probe(channel(), source, tag, wait, taken != null);
      if (found == null && source != Operation.PROC_NULL) {
        return null;
      }
      if (taken != null) {
        taken.owner = this;
        taken.message = found;
      }
      return found == null
          ? Requests.statusOf(Operation.FROM_NOBODY, 0, statuses)
          : statuses.create(found.source(), found.tag(), found.length(), 0, false, 0);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }

  <R extends RequestHandle> R startReceive(
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      MatchedMessage taken,
      R request) {
    worker.enter();
    try {
      UnexpectedMessage message = taken.message;
      Operation receive =
          message == null
              ? Operation.FROM_NOBODY
              : PointToPoint.receive(channel(), buffer, offset, count, type.committed(), message);
      taken.owner = null;
      taken.message = null;
      return scope.fill(request, receive);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    } finally {
      worker.leave();
    }
  }

  private Channel channel() {
    Channel known = channel;
    return known != null ? known : openChannel();
  }

  private Channel openChannel() {
    worker.enter();
    try {
      channel = context.pointToPoint();
      return channel;
    } finally {
      worker.leave();
    }
  }

  private Operation beginSend(
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    Operation send =
        PointToPoint.send(channel(), mode, buffer, offset, count, type, destination, tag);
    if (!send.equals(Operation.COMPLETED)) {
      worker.expectAbsence(type.shortLength(count));
    }
    return send;
  }

  private Operation beginReceive(
      @Nullable Object buffer, long offset, long count, TypeMap type, int source, int tag) {
    worker.expectAbsence(type.shortLength(count));
    Operation receive = PointToPoint.receive(channel(), buffer, offset, count, type, source, tag);
    if (source == Operation.ANY_SOURCE && receive instanceof Receive wildcard) {
      wildcard.outlastFailures();
    }
    return receive;
  }

  private <S> S receive(
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag,
      StatusFactory<S> statuses) {
    Channel on = channel();
    int sender = PointToPoint.likelySource(on, source, tag);
    long taken = PointToPoint.receiveNext(on, buffer, offset, count, type, sender, tag);
    return taken == Channel.NOT_NEXT
        ? postAndComplete(buffer, offset, count, type, source, tag, statuses)
        : statuses.create(
            sender, PointToPoint.tagOf(taken), PointToPoint.lengthOf(taken), 0, false, 0);
  }

  private <S> S postAndComplete(
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag,
      StatusFactory<S> statuses) {
    worker.enter();
    try {
      return complete(
          PointToPoint.receive(channel(), buffer, offset, count, type, source, tag), statuses);
    } finally {
      worker.leave();
    }
  }

  private void completeSend(Operation send) {
    worker.enter();
    try {
      send.tryComplete();
      worker.await(send);
      send.release();
    } finally {
      worker.leave();
    }
  }

  private <S> S complete(Operation send, Operation receive, StatusFactory<S> statuses) {
    worker.awaitQuietly(send);
    MpiError failure = send.error();
    send.release();
    if (failure != null) {
      receive.cancel();
      worker.awaitQuietly(receive);
      throw failure;
    }
    return complete(receive, statuses);
  }

  private <S> S complete(Operation receive, StatusFactory<S> statuses) {
    worker.await(receive);
    S status = Requests.statusOf(receive, 0, statuses);
    receive.release();
    return status;
  }
}
