package org.jbtl.mpi.internal.p2p;

import java.util.Objects;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.MessageHandler;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of {@link Wire}, checks them, and passes each to the operation it concerns.
 */
final class Inbox {
  /** No eager limit can be set higher, so no honest peer announces more. */
  private static final long LONGEST_EAGER = 8 << 20;

  private final Messenger messenger;
  private final ArrivalPool arrivals = new ArrivalPool();

  Inbox(Messenger messenger) {
    this.messenger = messenger;
  }

  void listenOn(Btl btl) {
    btl.onMessage(Wire.WHOLE, new WholeHandler());
    btl.onMessage(Wire.ANNOUNCE, new AnnounceHandler());
    btl.onMessage(Wire.DATA, new DataHandler());
    btl.onMessage(Wire.CLEAR, new ClearHandler());
    btl.onMessage(Wire.SIGNAL, new SignalHandler());
    btl.onMessage(Wire.NOTICE, new NoticeHandler());
  }

  /** Gives a message that came early to its receive. */
  void deliver(Arrival arrival, Receive receive) {
    Link link = arrival.link;
    if ((arrival.flags & ~Wire.CONTIGUOUS) == Wire.EAGER && arrival.stored == arrival.length) {
      receive.takeWhole(arrival.pair, arrival.storage, 0, arrival.length);
      link.flow.consumed(arrival.length);
    } else if (link.loss() != null) {
      receive.abandon(Objects.requireNonNull(link.loss()));
    } else {
      receive.match(link, arrival.pair, arrival.length, arrival.flags, arrival.sendId);
      if ((arrival.flags & Wire.EAGER) == 0) {
        if (arrival.key != null) {
          receive.origin().set(arrival.key);
        }
        receive.rendezvous();
      } else if (!receive.stream(0, 0, arrival.storage, 0, arrival.stored)) {
        link.streamingInto = null;
        link.streamingTo = receive;
      }
    }
    arrivals.recycle(arrival);
  }

  private Arrival keep(Link link, Span header, long length, int flags, long sendId) {
    Arrival arrival = arrivals.take(link, (flags & Wire.EAGER) == 0 ? 0 : length);
    arrival.pair = header.getLong(Wire.SOURCE);
    arrival.length = length;
    arrival.flags = flags;
    arrival.sendId = sendId;
    messenger.unexpected.add(arrival, header.getLong(Wire.CONTEXT));
    return arrival;
  }

  private @Nullable Receive takePosted(Span header, long pair) {
    int source = Wire.source(pair);
    int tag = Wire.tag(pair);
    Wire.expect(tag != Operation.ANY_TAG, "a wildcard in an envelope");
    return messenger.posted.take(header.getLong(Wire.CONTEXT), source, tag);
  }

  private final class WholeHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Link link = messenger.linkOf(from);
      if (messenger.posted.offerToLine(message)) {
        link.flow.consumed(message.size() - Wire.WHOLE_BYTES);
      } else {
        takeAny(link, message);
      }
    }

    private void takeAny(Link link, Span message) {
      long length = message.size() - Wire.WHOLE_BYTES;
      Wire.expect(length >= 0, "a short envelope");
      long pair = message.getLong(Wire.SOURCE);
      Receive receive = takePosted(message, pair);
      if (receive == null) {
        keep(link, message, length, Wire.EAGER, 0).store(message, Wire.WHOLE_BYTES, length);
      } else {
        receive.takeWhole(pair, message, Wire.WHOLE_BYTES, length);
        link.flow.consumed(length);
      }
    }
  }

  private final class AnnounceHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      long body = message.size() - Wire.ANNOUNCE_BYTES;
      Wire.expect(body >= 0, "a short announcement");
      Link link = messenger.linkOf(from);
      long length = message.getLong(Wire.LENGTH);
      int flags = message.getInt(Wire.FLAGS);
      boolean eager = (flags & Wire.EAGER) != 0;
      boolean keyed = !eager && (flags & Wire.KEYED) != 0;
      Wire.expect(
          link.streamingTo == null
              && link.streamingInto == null
              && (eager ? body <= length && length <= LONGEST_EAGER : length >= 0)
              && (!keyed || body == RemoteKey.BYTES),
          "a malformed announcement");
      long pair = message.getLong(Wire.SOURCE);
      Receive receive = takePosted(message, pair);
      if (receive == null) {
        Arrival arrival = keep(link, message, length, flags, message.getLong(Wire.SEND));
        if (keyed) {
          arrival.key =
              (arrival.key == null ? new RemoteKey() : arrival.key)
                  .readFrom(message, Wire.ANNOUNCE_BYTES);
        } else if (eager) {
          arrival.store(message, Wire.ANNOUNCE_BYTES, body);
          link.streamingInto = body < length ? arrival : null;
        }
        return;
      }
      receive.match(link, pair, length, flags, message.getLong(Wire.SEND));
      if (keyed) {
        receive.origin().readFrom(message, Wire.ANNOUNCE_BYTES);
      }
      if (!eager) {
        receive.rendezvous();
      } else if (!receive.stream(0, 0, message, Wire.ANNOUNCE_BYTES, body)) {
        link.streamingTo = receive;
      }
    }
  }

  private final class DataHandler implements PlacingHandler {
    private final Span view = new Span();

    @Override
    public void onMessage(Endpoint from, Span message) {
      long count = message.size() - Wire.DATA_BYTES;
      Wire.expect(count >= 0, "a short data header");
      Link link = messenger.linkOf(from);
      int flags = message.getInt(Wire.DATA_FLAGS);
      Arrival arrival = link.streamingInto;
      if (arrival != null && message.getLong(Wire.DATA_RECEIVE) == Wire.EAGER_STREAM) {
        arrival.store(message, Wire.DATA_BYTES, count);
        arrival.flags |= flags & Wire.DAMAGED;
        link.streamingInto = arrival.stored < arrival.length ? arrival : null;
        return;
      }
      Receive receive = required(link, message);
      if (receive.stream(
          message.getLong(Wire.DATA_POSITION), flags, message, Wire.DATA_BYTES, count)) {
        ended(link, receive);
      }
      link.answerPiece();
    }

    @Override
    public int headerLength() {
      return Wire.DATA_BYTES;
    }

    @Override
    public @Nullable Span place(Endpoint from, Span header, int bodyLength) {
      Receive receive = receiverOf(messenger.linkOf(from), header);
      return receive == null
          ? null
          : receive.place(header.getLong(Wire.DATA_POSITION), bodyLength, view);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      Link link = messenger.linkOf(from);
      Receive receive = required(link, header);
      view.clear();
      if (receive.placed(
          header.getLong(Wire.DATA_POSITION), header.getInt(Wire.DATA_FLAGS), bodyLength)) {
        ended(link, receive);
      }
    }

    private void ended(Link link, Receive receive) {
      if (receive.equals(link.streamingTo)) {
        link.streamingTo = null;
      }
    }

    private Receive required(Link link, Span header) {
      Receive receive = receiverOf(link, header);
      if (receive == null) {
        throw Wire.malformed("data that nobody asked for");
      }
      return receive;
    }

    private @Nullable Receive receiverOf(Link link, Span header) {
      long id = header.getLong(Wire.DATA_RECEIVE);
      Receive receive = id == Wire.EAGER_STREAM ? link.streamingTo : messenger.receives.get(id);
      return receive != null && receive.isStreamingFrom(link) ? receive : null;
    }
  }

  private final class ClearHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() >= Wire.CLEAR_BYTES, "a short request for data");
      waitingSend(messenger.linkOf(from), message.getLong(Wire.CLEAR_SEND)).cleared(message);
    }
  }

  private final class SignalHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() == Wire.SIGNAL_BYTES, "a signal of the wrong length");
      Link link = messenger.linkOf(from);
      long value = message.getLong(Wire.SIGNAL_VALUE);
      switch (message.getInt(Wire.SIGNAL_KIND)) {
        case Wire.TAKEN -> waitingSend(link, value).taken();
        case Wire.CANCELLED -> waitingSend(link, value).withdrawn();
        case Wire.CREDIT -> link.flow.onRefund(value, message.getInt(Wire.SIGNAL_FLAGS));
        case Wire.STARVED -> {
          link.flow.onStarved(value);
          messenger.noteStarved(link);
        }
        case Wire.EXHAUSTED -> link.flow.onExhausted();
        case Wire.OVERFLOW -> link.refuseHeldBack(link.flow.onOverflow(value));
        case Wire.CANCEL -> withdraw(link, value);
        case Wire.PUT_DONE -> {
          Receive receive = messenger.receives.get(value);
          if (receive == null || !receive.awaitsPutFrom(link)) {
            throw Wire.malformed("the end of a put that nobody asked for");
          }
          receive.putDone(message.getInt(Wire.SIGNAL_FLAGS));
        }
        default -> throw Wire.malformed("an unknown signal");
      }
    }

    private void withdraw(Link link, long sendId) {
      Arrival arrival = messenger.unexpected.findSend(link, sendId);
      if (arrival != null) {
        messenger.unexpected.remove(arrival);
        if ((arrival.flags & Wire.EAGER) != 0) {
          link.flow.consumed(arrival.length);
        }
        link.submit(() -> link.signal(Wire.CANCELLED, 0, sendId));
      }
    }
  }

  private final class NoticeHandler implements MessageHandler {
    @Override
    public void onMessage(Endpoint from, Span message) {
      Wire.expect(message.size() == Wire.NOTICE_BYTES, "a notice of the wrong length");
      long pair = message.getLong(Wire.SOURCE);
      messenger.onNotice(
          new Notice(
              from.peer().rank(),
              message.getLong(Wire.CONTEXT),
              Wire.source(pair),
              Wire.tag(pair),
              Wire.signature(pair),
              message.getInt(Wire.NOTICE_KIND)));
    }
  }

  private Send waitingSend(Link link, long id) {
    Send send = messenger.sends.get(id);
    if (send == null || !send.awaits(link)) {
      throw Wire.malformed("an answer to a send that is not waiting");
    }
    return send;
  }
}
