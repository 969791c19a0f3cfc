package org.jbtl.engine.internal.object;

import java.util.List;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of an object. Its arrays arrive in place; the caller's thread opens the
 * parcel.
 */
public final class ObjectReceive extends ObjectTransfer {
  private enum Stage {
    ENVELOPE,
    INDEX,
    ARRAYS
  }

  private byte[] bytes = new byte[ObjectEnvelope.LONGEST];
  private Stage stage = Stage.ENVELOPE;
  private @Nullable Parcel parcel;
  private int source;
  private int tag;
  private int ticket;
  private int items;
  private boolean cancelled;

  public ObjectReceive(Channel on, Channel parts, int source, int tag) {
    super(parts);
    add(PointToPoint.receive(on, bytes, 0, bytes.length, TypeMap.BYTES, source, tag));
    advance();
  }

  /** Returns null if it was cancelled, or is from the null process. */
  public @Nullable Parcel parcel() {
    return parcel;
  }

  @Override
  public int source() {
    return source;
  }

  @Override
  public int tag() {
    return tag;
  }

  @Override
  public long bytes() {
    return items;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public void cancel() {
    if (stage == Stage.ENVELOPE) {
      oldest().cancel();
      advance();
    }
  }

  @Override
  void onDone(Operation message) {
    Stage ended = stage;
    stage = Stage.ARRAYS;
    if (ended == Stage.ENVELOPE) {
      source = message.source();
      tag = message.tag();
      cancelled = message.isCancelled();
      if (message.error() == null && source >= 0) {
        readEnvelope(message.bytes());
      }
    } else if (ended == Stage.INDEX && message.error() == null) {
      receiveArrays();
    }
  }

  private void readEnvelope(long length) {
    items = ObjectEnvelope.itemsIn(bytes, length);
    if (items < 0) {
      throw ErrorClass.TYPE.error(
          "the message from rank " + source + " with tag " + tag + " is no object");
    }
    if (ObjectEnvelope.isWhole(bytes)) {
      parcel = new Parcel(ObjectEnvelope.indexIn(bytes, (int) length), List.of());
    } else {
      ticket = ObjectEnvelope.ticketIn(bytes);
      bytes = new byte[ObjectEnvelope.indexLengthIn(bytes)];
      stage = Stage.INDEX;
      receive(bytes);
    }
  }

  private void receiveArrays() {
    try {
      parcel = Parcel.roomFor(bytes);
      parcel.arrays().forEach(this::receive);
    } catch (MpiError noRoom) {
      note(noRoom);
      for (int i = 0; i < Parcel.arraysIn(bytes); i++) {
        receive(new byte[0]); // which lets the sender go on
      }
    }
  }

  private void receive(Object array) {
    add(
        PointToPoint.receive(
            parts, array, 0, Span.of(array).size(), TypeMap.BYTES, source, ticket));
  }
}
