package org.jbtl.engine.internal.p2p;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.MessageHandler;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.mpool.Span;

/**
 * The library's own rare messages, which belong to no channel. They have any length, and keep their
 * order.
 */
public final class ControlMessages implements MessageHandler {
  /** What a message is about. The order is part of the wire format. */
  public enum Topic {
    DEATH,
    REVOCATION,
    AGREEMENT,
    WINDOW,
    NAME
  }

  /** Takes one topic's messages, inside progress but outside the transports. It may send. */
  public interface Handler {
    void onControl(Topic topic, long process, ByteBuffer body);
  }

  private record Arrival(Lane lane, Topic topic, ByteBuffer body) {}

  private static final Topic[] TOPICS = Topic.values();
  private static final int HEADER = 2;
  private static final int LONGEST = 16 << 20;

  private final MessageLayer layer;
  private final Map<Topic, Handler> handlers = new EnumMap<>(Topic.class);
  private final Map<Lane, ByteArrayOutputStream> partial = new HashMap<>();
  private final ArrayDeque<Arrival> arrived = new ArrayDeque<>();

  ControlMessages(MessageLayer layer) {
    this.layer = layer;
  }

  public void listen(Topic topic, Handler handler) {
    handlers.put(topic, handler);
  }

  /** Sends the bytes of {@code body}, unless the process is gone. */
  @SuppressWarnings("EnumOrdinal") // the order is fixed, as the enum says
  public void send(long process, Topic topic, byte[] body) {
    Lane lane = layer.laneTo(process);
    Span bytes = Span.of(body);
    for (int next = 0; next < body.length && lane.endpoint.failure() == null; ) {
      int start = next;
      int length = Math.min(body.length - start, lane.pieceLimit);
      next += length;
      lane.submitInOrder(
          () -> {
            Span room = lane.claim(Wire.CONTROL, HEADER + length);
            if (room != null) {
              room.putByte(0, (byte) topic.ordinal())
                  .putByte(1, (byte) (start + length < body.length ? 1 : 0));
              Span.copy(bytes, start, room, HEADER, length);
              lane.endpoint.commit();
            }
            return room != null;
          });
    }
  }

  @Override
  public void onMessage(Endpoint from, Span message) {
    Wire.expect(
        message.size() > HEADER && message.getByte(0) >= 0 && message.getByte(0) < TOPICS.length,
        "a malformed control message");
    Lane lane = layer.laneOf(from);
    byte[] piece = new byte[(int) message.size() - HEADER];
    Span.copy(message, HEADER, Span.of(piece), 0, piece.length);
    ByteArrayOutputStream body =
        Objects.requireNonNullElse(partial.remove(lane), new ByteArrayOutputStream());
    body.writeBytes(piece);
    Wire.expect(body.size() <= LONGEST, "an endless control message");
    if (message.getByte(1) != 0) {
      partial.put(lane, body);
    } else {
      arrived.addLast(
          new Arrival(lane, TOPICS[message.getByte(0)], ByteBuffer.wrap(body.toByteArray())));
      layer.hasControl = true;
    }
  }

  /** Gives all that has arrived to the handlers, and returns how many messages that was. */
  int deliver() {
    int count = 0;
    for (; !arrived.isEmpty(); count++) {
      Arrival next = arrived.removeFirst();
      Handler handler = handlers.get(next.topic);
      try {
        if (handler != null) {
          handler.onControl(next.topic, next.lane.process, next.body);
        }
      } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
        next.lane.endpoint.fail(
            BtlException.Reason.PROTOCOL, "the peer sent a malformed control message", e);
      }
    }
    layer.hasControl = false;
    return count;
  }

  /**
   * Sends to the members at each power of two ahead of this process and behind it, or to the next
   * that is there. If each passes a message on, all soon have it.
   */
  public void spread(ProcessGroup members, long self, Topic topic, byte[] body) {
    int size = members.size();
    int own = members.rankOf(self);
    Set<Long> told = new HashSet<>(Set.of(self));
    for (int distance = 1; distance < size; distance <<= 1) {
      for (int direction = -1; direction <= 1; direction += 2) {
        long process = members.processAt(Math.floorMod(own + direction * distance, size));
        for (int further = distance + 1; process != self && layer.isSuspect(process); further++) {
          process = members.processAt(Math.floorMod(own + direction * further, size));
        }
        if (told.add(process)) {
          send(process, topic, body);
        }
      }
    }
  }
}
