package org.jbtl.mpi.internal.match;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message, filed under their pattern. A message looks under at most the
 * four patterns that it fits and takes the oldest, so the cost does not grow with the queue.
 *
 * <p>Messages mostly come in the order of their receives. While they do, receives may wait in a
 * plain line instead, which is filed as soon as anything else is asked of the queue.
 */
public final class PostedQueue<T> {
  private final MatchTable<T> table = new MatchTable<>();
  private @Nullable Entry<T> firstInLine;
  private @Nullable Entry<T> lastInLine;
  private long sequence;
  private int wildcards;

  public boolean isEmpty() {
    return firstInLine == null && table.isEmpty();
  }

  /** Returns whether {@link #lineUp} may be called. */
  public boolean hasOnlyLine() {
    return table.isEmpty();
  }

  /** As {@link #add}, for a pattern without wildcards. */
  public void lineUp(Entry<T> entry, long context, int source, int tag) {
    entry.context = context;
    entry.source = source;
    entry.tag = tag;
    if (firstInLine == null || lastInLine == null) {
      firstInLine = entry;
    } else {
      lastInLine.next = entry;
    }
    lastInLine = entry;
  }

  /** As {@link #take}, but looks only at the first in line. */
  public @Nullable T takeFirstInLine(long context, int source, int tag) {
    Entry<T> first = firstInLine;
    if (first == null || first.tag != tag || first.source != source || first.context != context) {
      return null;
    }
    firstInLine = first.next;
    first.next = null;
    return first.owner;
  }

  public void add(Entry<T> entry, long context, int source, int tag) {
    fileLine();
    file(entry, context, source, tag);
  }

  private void fileLine() {
    while (firstInLine != null) {
      Entry<T> entry = firstInLine;
      firstInLine = entry.next;
      entry.next = null;
      file(entry, entry.context, entry.source, entry.tag);
    }
  }

  private void file(Entry<T> entry, long context, int source, int tag) {
    entry.sequence = sequence++;
    if (Patterns.kindOf(source, tag) != Patterns.EXACT) {
      wildcards++;
    }
    table.add(entry, context, source, tag);
  }

  /** Removes and returns the oldest receive that this message fits. */
  public @Nullable T take(long context, int source, int tag) {
    fileLine();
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
    fileLine();
    if (Patterns.kindOf(entry.source, entry.tag) != Patterns.EXACT) {
      wildcards--;
    }
    table.remove(entry);
  }

  /** Returns a copy of all that is queued. */
  public List<T> all() {
    fileLine();
    List<T> owners = new ArrayList<>();
    for (Entry<T> entry : table.entries()) {
      owners.add(entry.owner);
    }
    return owners;
  }
}
