package org.jbtl.engine.internal.comm;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.engine.internal.p2p.ControlMessages;
import org.jbtl.engine.internal.p2p.MessageLayer;
import org.jspecify.annotations.Nullable;

/** One worker's contexts by id, for the revocations and agreements that peers send. */
public final class ContextTable implements ControlMessages.Handler {
  /** Peers may still need an answer about these, so they are forgotten only after many more. */
  private static final int MOST_FREED = 256;

  private static final int MOST_EARLY = 1 << 16;

  private record Early(long context, ControlMessages.Topic topic, long process, ByteBuffer body) {}

  private final Map<Long, Context> contexts = new HashMap<>();
  private final ArrayDeque<Long> freed = new ArrayDeque<>();

  /** What has come for contexts that this rank has yet to open. */
  private final ArrayDeque<Early> early = new ArrayDeque<>();

  private @Nullable Runnable onFree;
  private boolean recovered;

  @SuppressWarnings("this-escape") // the layer only keeps the reference
  public ContextTable(MessageLayer layer) {
    layer.control().listen(ControlMessages.Topic.REVOCATION, this);
    layer.control().listen(ControlMessages.Topic.AGREEMENT, this);
  }

  @Override
  public void onControl(ControlMessages.Topic topic, long process, ByteBuffer body) {
    long id = body.getLong();
    Context context = contexts.get(id);
    if (context != null) {
      context.recovery().onControl(topic, process, body);
    } else if (early.size() < MOST_EARLY) {
      early.addLast(new Early(id, topic, process, body));
    }
  }

  /** Returns how many contexts are in use. */
  public int open() {
    return contexts.size() - freed.size();
  }

  /** Has {@code action} run, under the lock, whenever one has been freed. */
  public void onFree(Runnable action) {
    onFree = action;
  }

  /** Returns whether the program has dealt with a failure. */
  public boolean hasRecovered() {
    return recovered;
  }

  void noteRecovery() {
    recovered = true;
  }

  void add(Context context) {
    contexts.put(context.id(), context);
    for (int i = early.size(); i > 0; i--) {
      Early next = early.removeFirst();
      if (next.context == context.id()) {
        context.recovery().onControl(next.topic, next.process, next.body);
      } else {
        early.addLast(next);
      }
    }
  }

  void remove(Context context) {
    freed.addLast(context.id());
    if (freed.size() > MOST_FREED) {
      contexts.remove(freed.removeFirst());
    }
    if (onFree != null) {
      onFree.run();
    }
  }
}
