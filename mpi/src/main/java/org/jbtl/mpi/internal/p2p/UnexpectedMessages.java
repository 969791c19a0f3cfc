package org.jbtl.mpi.internal.p2p;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.mpi.internal.match.UnexpectedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a receive. Those of collectives lie apart, to be swept by themselves.
 */
final class UnexpectedMessages {
  private final UnexpectedQueue<Arrival> pointToPoint = new UnexpectedQueue<>();
  private final UnexpectedQueue<Arrival> collective = new UnexpectedQueue<>();

  void add(Arrival arrival, long context) {
    Link link = arrival.link;
    queueOf(context).add(arrival.entry, context, arrival.source(), arrival.tag());
    link.unexpected++;
    if (link.cancellable != null && arrival.isAwaited()) {
      link.cancellable.put(arrival.sendId, arrival);
    }
  }

  /** Returns the oldest message that fits the pattern, and leaves it queued. */
  @Nullable Arrival find(long context, int source, int tag) {
    return queueOf(context).find(context, source, tag);
  }

  /** Returns the message of a send that waits for its receive, or null if it has been matched. */
  @Nullable Arrival findSend(Link link, long sendId) {
    if (link.cancellable == null) {
      Map<Long, Arrival> byId = new HashMap<>();
      for (UnexpectedQueue<Arrival> queue : List.of(pointToPoint, collective)) {
        for (Arrival arrival : queue.all()) {
          if (arrival.link.equals(link) && arrival.isAwaited()) {
            byId.put(arrival.sendId, arrival);
          }
        }
      }
      link.cancellable = byId;
    }
    return link.cancellable.get(sendId);
  }

  void remove(Arrival arrival) {
    Link link = arrival.link;
    queueOf(arrival.entry.context()).remove(arrival.entry);
    link.unexpected--;
    if (link.cancellable != null && arrival.isAwaited()) {
      link.cancellable.remove(arrival.sendId);
    }
  }

  /** Returns a copy of the messages of collectives. */
  List<Arrival> ofCollectives() {
    return collective.isEmpty() ? List.of() : collective.all();
  }

  private UnexpectedQueue<Arrival> queueOf(long context) {
    return (context & Channel.COLLECTIVE_BIT) == 0 ? pointToPoint : collective;
  }
}
