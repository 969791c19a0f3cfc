package org.jbtl.engine.internal.match;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A first-in, first-out queue for each (context, source, tag), all in one intrusive hash table. */
final class MatchTable<T> {
  private static final int INITIAL_BITS = 8;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private @Nullable Entry<T>[] buckets = newBuckets(INITIAL_BITS);
  private int bits = INITIAL_BITS;
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  void add(Entry<T> entry, long context, int source, int tag) {
    entry.context = context;
    entry.source = source;
    entry.tag = tag;
    if (++size > buckets.length) {
      grow();
    }
    append(entry);
  }

  /** Returns the oldest entry with exactly this key. */
  @Nullable Entry<T> first(long context, int source, int tag) {
    Entry<T> entry = buckets[bucketOf(context, source, tag)];
    while (entry != null
        && (entry.tag != tag || entry.source != source || entry.context != context)) {
      entry = entry.next;
    }
    return entry;
  }

  void remove(Entry<T> entry) {
    Entry<T> head = buckets[entry.bucket];
    Entry<T> next = entry.next;
    Entry<T> previous = entry.previous;
    if (head == null || previous == null) {
      throw new IllegalStateException("the entry is not in the table");
    }
    if (head.equals(entry)) {
      buckets[entry.bucket] = next;
    } else {
      previous.next = next;
    }
    (next == null ? head : next).previous = previous;
    entry.next = null;
    entry.previous = null;
    size--;
  }

  List<Entry<T>> entries() {
    List<Entry<T>> all = new ArrayList<>(size);
    for (Entry<T> head : buckets) {
      for (Entry<T> entry = head; entry != null; entry = entry.next) {
        all.add(entry);
      }
    }
    return all;
  }

  // A bucket's head points back to its tail.
  private void append(Entry<T> entry) {
    entry.bucket = bucketOf(entry.context, entry.source, entry.tag);
    Entry<T> head = buckets[entry.bucket];
    Entry<T> tail = head == null ? null : head.previous;
    if (head == null || tail == null) {
      buckets[entry.bucket] = entry;
      entry.previous = entry;
    } else {
      tail.next = entry;
      entry.previous = tail;
      head.previous = entry;
    }
  }

  private void grow() {
    List<Entry<T>> all = entries();
    buckets = newBuckets(++bits);
    for (Entry<T> entry : all) {
      entry.next = null;
      append(entry);
    }
  }

  private int bucketOf(long context, int source, int tag) {
    long key = context * 31 + ((long) source << 32) + tag;
    return (int) ((key * MIX) >>> (Long.SIZE - bits));
  }

  @SuppressWarnings("unchecked") // the array holds only entries that are added as Entry<T>
  private static <T> @Nullable Entry<T>[] newBuckets(int bits) {
    return (Entry<T>[]) new Entry<?>[1 << bits];
  }
}
