package org.jbtl.engine.internal.p2p;

import java.util.List;
import java.util.Objects;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.MessageHandler;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.RemoteDataHandler;
import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of {@link Wire}, checks them, and passes each to the operation it concerns.
 */
final class PacketHandlers {
  /** No eager limit can be set higher, so no honest peer announces more. */
  private static final long LONGEST_EAGER = 8 << 20;

  private final MessageLayer layer;
  private final UnexpectedPool spares = new UnexpectedPool();

  PacketHandlers(MessageLayer layer) {
    this.layer = layer;
  }

  void listenOn(BtlModule module) {
    module.onMessage(Wire.INLINE, new InlineHandler());
    module.onMessage(Wire.SYNC, new SyncHandler());
    module.onMessage(Wire.RTS, new RtsHandler());
    module.onMessage(Wire.DATA, new DataHandler());
    module.onMessage(Wire.CTS, new CtsHandler());
    module.onMessage(Wire.SIGNAL, new SignalHandler());
    module.onMessage(Wire.NOTICE, new NoticeHandler());
    module.onMessage(Wire.CONTROL, layer.control());
    module.onRemoteData(new PutHandler());
  }

  /** Gives a message that came early to its receive. */
  void deliver(UnexpectedMessage early, Receive receive) {
    Lane lane = early.lane;
    if (early.isWholeAndUnawaited()) {
      receive.takeInline(early.pair, early.storage, 0, early.length);
      lane.flow.consumed(early.length);
    } else if (lane.loss() != null) {
      receive.abandon(Objects.requireNonNull(lane.loss()));
    } else {
      receive.match(lane, early.pair, early.length, early.flags, early.sendId);
      if ((early.flags & Wire.EAGER) == 0) {
        if (early.key != null) {
          receive.origin().set(early.key);
        }
        receive.rendezvous((early.flags & Wire.STRIPED) == 0 ? List.of() : early.paths);
      } else if (!receive.stream(0, 0, early.storage, 0, early.stored)) {
        lane.streamingInto = null;
        lane.streamingTo = receive;
      }
    }
    spares.recycle(early);
  }

  /** Removes a message that came early, whose data has been copied out. */
  void drop(UnexpectedMessage early) {
    layer.unexpected.remove(early);
    spares.recycle(early);
  }

  private UnexpectedMessage keep(Lane lane, Span header, long length, int flags, long sendId) {
    UnexpectedMessage early = spares.take(lane, (flags & Wire.EAGER) == 0 ? 0 : length);
    early.pair = header.getLong(Wire.SOURCE);
    early.length = length;
    early.flags = flags;
    early.sendId = sendId;
    layer.unexpected.add(early, header.getLong(Wire.CONTEXT));
    return early;
  }

  private @Nullable Receive takePosted(Span header, long pair) {
    int source = Wire.source(pair);
    int tag = Wire.tag(pair);
    Wire.expect(tag != Operation.ANY_TAG, "a wildcard in an envelope");
    return layer.posted.take(header.getLong(Wire.CONTEXT), source, tag);
  }

  /**
   * A sender may be many messages ahead. Once a waiting thread has all that it asked for, the rest
   * stay in the transport, from where their receives copy them only once.
   */
  private void endBatchIfServed(Lane lane) {
    if (layer.posted.isEmpty() && layer.worker.hasPoller()) {
      lane.endpoint.endBatch();
    }
  }

  private final class InlineHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Lane lane = layer.laneOf(from);
      if (layer.posted.offer(message)) {
        lane.flow.consumed(message.size() - Wire.INLINE_BYTES);
      } else {
        takeAny(lane, message);
      }
    }

    private void takeAny(Lane lane, Span message) {
      long length = message.size() - Wire.INLINE_BYTES;
      Wire.expect(length >= 0, "a short envelope");
      long pair = message.getLong(Wire.SOURCE);
      Receive receive = takePosted(message, pair);
      if (receive == null) {
        keep(lane, message, length, Wire.EAGER, 0).store(message, Wire.INLINE_BYTES, length);
      } else {
        receive.takeInline(pair, message, Wire.INLINE_BYTES, length);
        lane.flow.consumed(length);
        endBatchIfServed(lane);
      }
    }
  }

  private final class SyncHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      long length = message.size() - Wire.INLINE_BYTES - Long.BYTES;
      Wire.expect(length >= 0, "a short envelope");
      Lane lane = layer.laneOf(from);
      long pair = message.getLong(Wire.SOURCE);
      long sendId = message.getLong(Wire.INLINE_BYTES + length);
      Receive receive = takePosted(message, pair);
      if (receive == null) {
        keep(lane, message, length, Wire.EAGER | Wire.SYNCHRONOUS, sendId)
            .store(message, Wire.INLINE_BYTES, length);
      } else {
        lane.acknowledge(sendId);
        receive.takeInline(pair, message, Wire.INLINE_BYTES, length);
        lane.flow.consumed(length);
      }
    }
  }

  private final class RtsHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      long body = message.size() - Wire.RTS_BYTES;
      Wire.expect(body >= 0, "a short announcement");
      Lane lane = layer.laneOf(from);
      long length = message.getLong(Wire.LENGTH);
      int flags = message.getInt(Wire.FLAGS);
      boolean eager = (flags & Wire.EAGER) != 0;
      boolean keyed = !eager && (flags & Wire.KEYED) != 0;
      Wire.expect(
          lane.streamingTo == null
              && lane.streamingInto == null
              && (eager ? body <= length && length <= LONGEST_EAGER : length >= 0)
              && (!keyed || body == RemoteKey.BYTES),
          "a malformed announcement");
      List<RailKeys.Path> paths =
          eager || (flags & Wire.STRIPED) == 0
              ? List.of()
              : RailKeys.read(lane.rails, message, Wire.RTS_BYTES);
      long pair = message.getLong(Wire.SOURCE);
      Receive receive = takePosted(message, pair);
      if (receive == null) {
        UnexpectedMessage early = keep(lane, message, length, flags, message.getLong(Wire.SEND));
        early.paths = paths;
        if (keyed) {
          early.key =
              (early.key == null ? new RemoteKey() : early.key).readFrom(message, Wire.RTS_BYTES);
        } else if (eager) {
          early.store(message, Wire.RTS_BYTES, body);
          lane.streamingInto = body < length ? early : null;
        }
        return;
      }
      receive.match(lane, pair, length, flags, message.getLong(Wire.SEND));
      if (keyed) {
        receive.origin().readFrom(message, Wire.RTS_BYTES);
      }
      if (!eager) {
        receive.rendezvous(paths);
      } else if (receive.stream(0, 0, message, Wire.RTS_BYTES, body)) {
        endBatchIfServed(lane);
      } else {
        lane.streamingTo = receive;
      }
    }
  }

  private final class DataHandler implements PlacingHandler {
    private final Span view = new Span();

    @Override
    public void onMessage(Endpoint from, Span message) {
      long count = message.size() - Wire.DATA_BYTES;
      Wire.expect(count >= 0, "a short data header");
      Lane lane = layer.laneOf(from);
      int flags = message.getInt(Wire.DATA_FLAGS);
      UnexpectedMessage early = lane.streamingInto;
      if (early != null && message.getLong(Wire.DATA_RECEIVE) == Wire.EAGER_STREAM) {
        early.store(message, Wire.DATA_BYTES, count);
        early.flags |= flags & Wire.DAMAGED;
        lane.streamingInto = early.stored < early.length ? early : null;
        return;
      }
      Receive receive = required(lane, message);
      if (receive.stream(
          message.getLong(Wire.DATA_POSITION), flags, message, Wire.DATA_BYTES, count)) {
        ended(lane, receive);
      }
      lane.answerPiece();
    }

    @Override
    public int headerLength() {
      return Wire.DATA_BYTES;
    }

    @Override
    public @Nullable Span place(Endpoint from, Span header, int bodyLength) {
      Receive receive = receiverOf(layer.laneOf(from), header);
      return receive == null
          ? null
          : receive.place(header.getLong(Wire.DATA_POSITION), bodyLength, view);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      Lane lane = layer.laneOf(from);
      Receive receive = required(lane, header);
      view.clear();
      if (receive.placed(
          header.getLong(Wire.DATA_POSITION), header.getInt(Wire.DATA_FLAGS), bodyLength)) {
        ended(lane, receive);
      }
    }

    private void ended(Lane lane, Receive receive) {
      if (receive.equals(lane.streamingTo)) {
        lane.streamingTo = null;
        endBatchIfServed(lane);
      }
    }

    private Receive required(Lane lane, Span header) {
      Receive receive = receiverOf(lane, header);
      if (receive == null) {
        throw Wire.malformed("data that nobody asked for");
      }
      return receive;
    }

    private @Nullable Receive receiverOf(Lane lane, Span header) {
      long id = header.getLong(Wire.DATA_RECEIVE);
      Receive receive = id == Wire.EAGER_STREAM ? lane.streamingTo : layer.receives.get(id);
      return receive != null && receive.isStreamingFrom(lane) ? receive : null;
    }
  }

  private final class CtsHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() >= Wire.CTS_BYTES, "a short request for data");
      waitingSend(layer.laneOf(from), message.getLong(Wire.CTS_SEND)).onCts(message);
    }
  }

  private final class SignalHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() == Wire.SIGNAL_BYTES, "a signal of the wrong length");
      Lane lane = layer.laneOf(from);
      long value = message.getLong(Wire.SIGNAL_VALUE);
      switch (message.getInt(Wire.SIGNAL_KIND)) {
        case Wire.FIN -> waitingSend(lane, value).taken();
        case Wire.CANCELLED -> waitingSend(lane, value).withdrawn();
        case Wire.CREDIT -> lane.flow.onRefund(value, message.getInt(Wire.SIGNAL_FLAGS));
        case Wire.STARVED -> {
          lane.flow.onStarved(value);
          layer.noteStarved(lane);
        }
        case Wire.EXHAUSTED -> lane.flow.onExhausted();
        case Wire.OVERFLOW -> lane.refuseHeldBack(lane.flow.onOverflow(value));
        case Wire.CANCEL -> withdraw(lane, value);
        case Wire.PUT_FAILED -> endPut(lane, value, Wire.DAMAGED);
        default -> throw Wire.malformed("an unknown signal");
      }
    }

    private void withdraw(Lane lane, long sendId) {
      UnexpectedMessage early = layer.unexpected.findSend(lane, sendId);
      if (early != null) {
        layer.unexpected.remove(early);
        if ((early.flags & Wire.EAGER) != 0) {
          lane.flow.consumed(early.length);
        }
        lane.submit(() -> lane.signal(Wire.CANCELLED, 0, sendId));
      }
    }
  }

  private final class NoticeHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() == Wire.NOTICE_BYTES, "a notice of the wrong length");
      long pair = message.getLong(Wire.SOURCE);
      layer.onNotice(
          new Notice(
              layer.laneOf(from).process,
              message.getLong(Wire.CONTEXT),
              Wire.source(pair),
              Wire.tag(pair),
              Wire.signature(pair),
              message.getInt(Wire.NOTICE_KIND)));
    }
  }

  private void endPut(Lane lane, long receiveId, int flags) {
    Receive receive = layer.receives.get(receiveId);
    if (receive == null || !receive.awaitsPutFrom(lane)) {
      throw Wire.malformed("the end of a put that nobody asked for");
    }
    receive.putDone(flags);
  }

  private final class PutHandler implements RemoteDataHandler {
    @Override
    public void onRemoteData(Endpoint from, long receiveId) {
      endPut(layer.laneOf(from), receiveId, 0);
    }
  }

  private Send waitingSend(Lane lane, long id) {
    Send send = layer.sends.get(id);
    if (send == null || !send.awaits(lane)) {
      throw Wire.malformed("an answer to a send that is not waiting");
    }
    return send;
  }
}
