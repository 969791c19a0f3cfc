package org.jbtl.engine.internal.rma;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.ErrorHandler;
import org.jbtl.btl.MessageHandler;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Slots;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.ControlMessages;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * What one worker's windows share: the handlers of {@link RmaWire}'s messages, and spare accesses.
 */
public final class WindowService implements ErrorHandler, ControlMessages.Handler {
  private static final int MOST_SPARES = 1024;

  private final Slots<RmaAccess> awaitingReplies = new Slots<>();
  private final ArrayDeque<RmaAccess> spares = new ArrayDeque<>();
  private final RequestHandler requests;

  @SuppressWarnings("this-escape") // the modules only keep the reference
  public WindowService(Worker worker) {
    requests = new RequestHandler(worker);
    for (BtlModule module : worker.modules()) {
      module.onMessage(RmaWire.REQUEST, requests);
      module.onMessage(RmaWire.REPLY, new ReplyHandler());
    }
    worker.layer().onLoss(this);
    worker.layer().control().listen(ControlMessages.Topic.WINDOW, this);
  }

  /** Returns an access that its user must release. */
  public RmaAccess newAccess() {
    RmaAccess spare = spares.pollLast();
    return spare == null ? new RmaAccess(this) : spare;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // a body is a whole array
  public void onControl(ControlMessages.Topic topic, long process, ByteBuffer body) {
    Span message = Span.of(body.array());
    RmaWindow window = requests.windowOf(message.getLong(0));
    if (window != null) {
      window.targets().onMessage(process, message);
    }
  }

  @Override
  public void onError(Endpoint endpoint, BtlException failure) {
    for (RmaAccess access : awaitingReplies.all()) {
      if (access.target().endpoint.equals(endpoint)) {
        abandon(access, MpiError.from(failure));
      }
    }
  }

  /** Ends all accesses, once the transports have been closed. */
  public void abandonAll() {
    for (RmaAccess access : awaitingReplies.all()) {
      abandon(access, ErrorClass.OTHER.error("MPI was finalized before the access ended"));
    }
  }

  RequestHandler requests() {
    return requests;
  }

  void recycle(RmaAccess access) {
    if (spares.size() < MOST_SPARES) {
      spares.addLast(access);
    }
  }

  /** Counts one more reply for an access, and returns the id that it is to name. */
  long awaitReply(RmaAccess access) {
    if (access.repliesAwaited++ == 0) {
      access.id = awaitingReplies.add(access);
    }
    access.beginPart();
    return access.id;
  }

  private void abandon(RmaAccess access, MpiError cause) {
    for (int left = access.repliesAwaited; left > 0; left--) {
      endReply(access, cause);
    }
  }

  private void endReply(RmaAccess access, @Nullable MpiError failure) {
    if (--access.repliesAwaited == 0) {
      awaitingReplies.remove(access.id);
    }
    access.endPart(failure);
  }

  private final class ReplyHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      long length = message.size() - RmaWire.REPLY_BYTES;
      RmaWire.expect(length >= 0, "a short reply");
      RmaAccess access = awaitingReplies.get(message.getLong(RmaWire.REPLY_ACCESS));
      long position = message.getLong(RmaWire.REPLY_POSITION);
      RmaWire.expect(
          access != null
              && access.target().endpoint.equals(from)
              && position >= 0
              && position <= access.bytes - length,
          "a reply that nobody asked for");
      int errorClass = message.getInt(RmaWire.REPLY_ERROR);
      endReply(
          Objects.requireNonNull(access),
          errorClass == 0
              ? store(access, position, message, length)
              : ErrorClass.of(errorClass)
                  .error(
                      "an access failed at its target, "
                          + from.peer()
                          + ": its memory was detached, freed or refused"));
    }

    private static @Nullable MpiError store(
        RmaAccess access, long position, Span message, long length) {
      try {
        if (access.landing != null) {
          Span.copy(message, RmaWire.REPLY_BYTES, access.landing, position, length);
        } else {
          access.result.seek(position).unpack(message, RmaWire.REPLY_BYTES, length);
        }
        return null;
      } catch (IllegalStateException refusedByDevice) {
        return MpiError.from(refusedByDevice);
      }
    }
  }
}
