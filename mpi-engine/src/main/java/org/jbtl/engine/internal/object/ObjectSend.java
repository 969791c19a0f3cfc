package org.jbtl.engine.internal.object;

import org.jbtl.engine.SendMode;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.mpool.Span;

/** The sending side of an object. It cannot be cancelled. */
public final class ObjectSend extends ObjectTransfer {
  /**
   * Starts all messages. Unless the mode is STANDARD or SYNCHRONOUS, the parcel's arrays may change
   * at once.
   */
  public ObjectSend(
      Channel on,
      Channel parts,
      SendMode mode,
      Parcel parcel,
      int items,
      int ticket,
      int destination,
      int tag) {
    super(parts);
    boolean waits = mode == SendMode.STANDARD || mode == SendMode.SYNCHRONOUS;
    add(
        send(
            on,
            waits ? mode : SendMode.STANDARD,
            ObjectEnvelope.of(items, ticket, parcel.index()),
            destination,
            tag));
    if (!ObjectEnvelope.fits(parcel.index().length)) {
      add(send(parts, SendMode.STANDARD, parcel.index(), destination, ticket));
    }
    for (Object array : parcel.arrays()) {
      add(send(parts, waits ? SendMode.STANDARD : SendMode.FROM_COPY, array, destination, ticket));
    }
    advance();
  }

  private static Operation send(Channel on, SendMode mode, Object array, int destination, int tag) {
    return PointToPoint.send(
        on, mode, array, 0, Span.of(array).size(), TypeMap.BYTES, destination, tag);
  }
}
