package org.jbtl.engine.internal.p2p;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.engine.internal.match.UnexpectedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a receive. Those of collectives lie apart, to be swept by themselves.
 */
final class UnexpectedMessages {
  private final UnexpectedQueue<UnexpectedMessage> pointToPoint = new UnexpectedQueue<>();
  private final UnexpectedQueue<UnexpectedMessage> collective = new UnexpectedQueue<>();

  private long arrivals;
  private int size;

  void add(UnexpectedMessage early, long context) {
    Lane lane = early.lane;
    queueOf(context).add(early.entry, context, early.source(), early.tag());
    lane.unexpected++;
    arrivals++;
    size++;
    if (lane.cancellable != null && early.isAwaited()) {
      lane.cancellable.put(early.sendId, early);
    }
  }

  /** Returns how many messages have ever waited here. */
  long arrivals() {
    return arrivals;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean hasPointToPoint() {
    return !pointToPoint.isEmpty();
  }

  /** Returns the oldest message that fits the pattern, and leaves it queued. */
  @Nullable UnexpectedMessage find(long context, int source, int tag) {
    return size == 0 ? null : queueOf(context).find(context, source, tag);
  }

  /** Returns the message of a send that waits for its receive, or null if it has been matched. */
  @Nullable UnexpectedMessage findSend(Lane lane, long sendId) {
    if (lane.cancellable == null) {
      Map<Long, UnexpectedMessage> byId = new HashMap<>();
      for (UnexpectedQueue<UnexpectedMessage> queue : List.of(pointToPoint, collective)) {
        for (UnexpectedMessage early : queue.all()) {
          if (early.lane.equals(lane) && early.isAwaited()) {
            byId.put(early.sendId, early);
          }
        }
      }
      lane.cancellable = byId;
    }
    return lane.cancellable.get(sendId);
  }

  void remove(UnexpectedMessage early) {
    Lane lane = early.lane;
    queueOf(early.entry.context()).remove(early.entry);
    lane.unexpected--;
    size--;
    if (lane.cancellable != null && early.isAwaited()) {
      lane.cancellable.remove(early.sendId);
    }
  }

  /** Returns a copy of the messages of collectives. */
  List<UnexpectedMessage> ofCollectives() {
    return collective.isEmpty() ? List.of() : collective.all();
  }

  List<UnexpectedMessage> of(long context) {
    return queueOf(context).all().stream().filter(early -> early.context() == context).toList();
  }

  private UnexpectedQueue<UnexpectedMessage> queueOf(long context) {
    return (context & Channel.COLLECTIVE_BIT) == 0 ? pointToPoint : collective;
  }
}
