package org.jbtl.engine.internal.match;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. Each is filed under its own key, and under every kind of
 * wildcard pattern that the program has used so far, so any receive finds its match in one look.
 */
public final class UnexpectedQueue<T> {
  private final MatchTable<T> table = new MatchTable<>();
  private long sequence;
  private int indexedKinds = 1 << Patterns.EXACT;

  public boolean isEmpty() {
    return table.isEmpty();
  }

  public void add(Entry<T> entry, long context, int source, int tag) {
    entry.sequence = sequence++;
    table.add(entry, context, source, tag);
    for (int kind = 1; indexedKinds >>> kind != 0; kind++) {
      if ((indexedKinds & 1 << kind) != 0) {
        index(entry, kind);
      }
    }
  }

  /** Returns the oldest message that fits the pattern, and leaves it queued. */
  public @Nullable T find(long context, int source, int tag) {
    if (table.isEmpty()) {
      return null;
    }
    int kind = Patterns.kindOf(source, tag);
    if ((indexedKinds & 1 << kind) == 0) {
      indexedKinds |= 1 << kind;
      for (Entry<T> entry : inArrivalOrder()) {
        index(entry, kind);
      }
    }
    Entry<T> entry = table.first(context, source, tag);
    return entry == null ? null : entry.owner;
  }

  public void remove(Entry<T> entry) {
    for (Entry<T> each = entry; each != null; each = each.alias) {
      if (each.isQueued()) {
        table.remove(each);
      }
    }
  }

  /** Returns a copy of all that is queued, oldest first. */
  public List<T> all() {
    List<T> owners = new ArrayList<>();
    for (Entry<T> entry : inArrivalOrder()) {
      owners.add(entry.owner);
    }
    return owners;
  }

  private void index(Entry<T> entry, int kind) {
    Entry<T> alias = entry;
    for (int i = 0; i < kind; i++) {
      if (alias.alias == null) {
        alias.alias = new Entry<>(entry.owner);
      }
      alias = alias.alias;
    }
    table.add(
        alias, entry.context, Patterns.source(kind, entry.source), Patterns.tag(kind, entry.tag));
  }

  private List<Entry<T>> inArrivalOrder() {
    List<Entry<T>> entries = table.entries();
    entries.removeIf(entry -> Patterns.kindOf(entry.source, entry.tag) != Patterns.EXACT);
    entries.sort(Comparator.comparingLong(entry -> entry.sequence));
    return entries;
  }
}
