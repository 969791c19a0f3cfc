package org.jbtl.engine;

import java.util.List;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.object.ObjectEnvelope;
import org.jbtl.engine.internal.object.ObjectReceive;
import org.jbtl.engine.internal.object.ObjectSend;
import org.jbtl.engine.internal.object.Parcel;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.engine.internal.p2p.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's sends and receives of serialisable objects. They are matched with its other
 * messages. In a status, the bytes are the items that the sender named.
 */
public final class ObjectMessaging {
  private final Context context;
  private final RequestScope scope;
  private @Nullable Channel parts;
  private int tickets;

  ObjectMessaging(Context context, RequestScope scope) {
    this.context = context;
    this.scope = scope;
  }

  /** Returns an object as bytes for {@link #unpack}. */
  public static byte[] pack(@Nullable Object value) {
    return Parcel.of(value, false).checked("").index();
  }

  public static @Nullable Object unpack(byte[] packed) {
    return new Parcel(packed, List.of()).open();
  }

  /** Sends an object. If it cannot be serialised, its receive fails too. */
  public void send(SendMode mode, @Nullable Object value, int items, int destination, int tag) {
    Parcel parcel = Parcel.of(value, true);
    scope.run(
        () -> {
          Operation send = begin(mode, parcel, items, destination, tag);
          context.worker().await(send);
          send.release();
        });
  }

  /** Starts to send the object as it is now. */
  public <R extends RequestHandle> R startSend(
      boolean synchronous, @Nullable Object value, int items, int destination, int tag, R request) {
    Parcel parcel = Parcel.of(value, true);
    Parcel kept = synchronous ? parcel.copy() : parcel;
    return scope.ask(
        () ->
            scope.fill(
                request,
                begin(
                    synchronous ? SendMode.SYNCHRONOUS : SendMode.FROM_COPY,
                    kept,
                    items,
                    destination,
                    tag)));
  }

  public ReceivedObject startReceive(int source, int tag, RequestHandle request) {
    return scope.ask(
        () -> {
          ObjectReceive receive = new ObjectReceive(context.pointToPoint(), parts(), source, tag);
          context.worker().track(receive);
          scope.fill(request, receive);
          return new ReceivedObject(receive, scope.policy());
        });
  }

  /**
   * Returns the items that the sender has named for a message that a probe has just found, or -1 if
   * it is no object.
   */
  public int itemsOfProbed(int source, int tag) {
    return scope.ask(
        () -> {
          UnexpectedMessage found =
              PointToPoint.probe(context.pointToPoint(), source, tag, false, false);
          return found == null ? -1 : ObjectEnvelope.itemsIn(found.data());
        });
  }

  private Channel parts() {
    if (parts == null) {
      parts = context.objectParts();
    }
    return parts;
  }

  private Operation begin(SendMode mode, Parcel parcel, int items, int destination, int tag) {
    tickets = (tickets + 1) & Integer.MAX_VALUE;
    Operation send =
        ObjectSend.start(
            context.pointToPoint(), parts(), mode, parcel, items, tickets, destination, tag);
    var _ = parcel.checked("");
    return send;
  }
}
