package org.jbtl.engine.internal.match;

import org.jspecify.annotations.Nullable;

/** An owner's reusable place in a queue, so that queueing allocates nothing. */
public final class Entry<T> {
  final T owner;
  long context;
  int source;
  int tag;
  long sequence;
  int bucket;
  @Nullable Entry<T> previous;
  @Nullable Entry<T> next;

  /** The same owner's place under the next kind of pattern. */
  @Nullable Entry<T> alias;

  public Entry(T owner) {
    this.owner = owner;
  }

  public long context() {
    return context;
  }

  public boolean isQueued() {
    return previous != null;
  }
}
