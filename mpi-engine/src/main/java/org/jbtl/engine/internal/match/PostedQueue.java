package org.jbtl.engine.internal.match;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message, filed under their pattern. A message looks under at most the
 * four patterns that it fits and takes the oldest, so the cost does not grow with the queue.
 */
public final class PostedQueue<T> {
  private final MatchTable<T> table = new MatchTable<>();
  private long sequence;
  private int wildcards;

  public boolean isEmpty() {
    return table.isEmpty();
  }

  public void add(Entry<T> entry, long context, int source, int tag) {
    entry.sequence = sequence++;
    if (Patterns.kindOf(source, tag) != Patterns.EXACT) {
      wildcards++;
    }
    table.add(entry, context, source, tag);
  }

  /** Removes and returns the oldest receive that this message fits. */
  public @Nullable T take(long context, int source, int tag) {
    Entry<T> oldest = table.first(context, source, tag);
    for (int kind = 1; wildcards > 0 && kind < Patterns.KINDS; kind++) {
      Entry<T> entry = table.first(context, Patterns.source(kind, source), Patterns.tag(kind, tag));
      if (entry != null && (oldest == null || entry.sequence < oldest.sequence)) {
        oldest = entry;
      }
    }
    if (oldest == null) {
      return null;
    }
    remove(oldest);
    return oldest.owner;
  }

  public void remove(Entry<T> entry) {
    if (Patterns.kindOf(entry.source, entry.tag) != Patterns.EXACT) {
      wildcards--;
    }
    table.remove(entry);
  }

  /** Returns a copy of all that is queued. */
  public List<T> all() {
    List<T> owners = new ArrayList<>();
    for (Entry<T> entry : table.entries()) {
      owners.add(entry.owner);
    }
    return owners;
  }
}
