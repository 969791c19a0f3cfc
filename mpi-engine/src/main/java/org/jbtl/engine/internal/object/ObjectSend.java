package org.jbtl.engine.internal.object;

import org.jbtl.engine.SendMode;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.mpool.Span;

/** The sending side of an object that takes several messages. It cannot be cancelled. */
public final class ObjectSend extends ObjectTransfer {
  private ObjectSend(Channel parts) {
    super(parts);
  }

  /**
   * Starts all messages. Unless the mode is STANDARD or SYNCHRONOUS, the parcel's arrays may change
   * at once.
   */
  public static Operation start(
      Channel on,
      Channel parts,
      SendMode mode,
      Parcel parcel,
      int items,
      int ticket,
      int destination,
      int tag) {
    boolean waits = mode == SendMode.STANDARD || mode == SendMode.SYNCHRONOUS;
    SendMode first = waits ? mode : SendMode.STANDARD;
    if (ObjectEnvelope.holds(parcel)) {
      return send(on, first, ObjectEnvelope.whole(items, parcel.index()), destination, tag);
    }
    ObjectSend all = new ObjectSend(parts);
    all.add(
        send(
            on, first, ObjectEnvelope.announcing(items, ticket, parcel.index()), destination, tag));
    all.add(send(parts, SendMode.STANDARD, parcel.index(), destination, ticket));
    for (Object array : parcel.arrays()) {
      all.add(
          send(parts, waits ? SendMode.STANDARD : SendMode.FROM_COPY, array, destination, ticket));
    }
    all.advance();
    on.worker().track(all);
    return all;
  }

  private static Operation send(Channel on, SendMode mode, Object array, int destination, int tag) {
    return PointToPoint.send(
        on, mode, array, 0, Span.of(array).size(), TypeMap.BYTES, destination, tag);
  }
}
