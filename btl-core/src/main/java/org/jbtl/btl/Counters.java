package org.jbtl.btl;

import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What has happened on one endpoint or module. The driving thread counts with plain stores; any
 * thread may read, and may see slightly old values.
 */
public final class Counters {
  private static final long[] NONE = {};

  long messagesSent;
  long bytesSent;
  long messagesReceived;
  long bytesReceived;
  long stalls;
  private long[] named = NONE;

  Counters() {}

  /** Adds one. */
  public void increment(Counter counter) {
    add(counter, 1);
  }

  /** Adds {@code amount}. */
  public void add(Counter counter, long amount) {
    if (counter.index >= named.length) {
      named = Arrays.copyOf(named, counter.index + 1);
    }
    named[counter.index] += amount;
  }

  /** Returns the count with this name, or 0. */
  public long get(String name) {
    return snapshot().getOrDefault(name, 0L);
  }

  /** Returns every count that is not zero, by name. */
  public SortedMap<String, Long> snapshot() {
    SortedMap<String, Long> counts = new TreeMap<>();
    counts.put("messages_sent", messagesSent);
    counts.put("bytes_sent", bytesSent);
    counts.put("messages_received", messagesReceived);
    counts.put("bytes_received", bytesReceived);
    counts.put("stalls", stalls);
    long[] values = named;
    for (int i = 0; i < values.length; i++) {
      counts.put(Counter.nameAt(i), values[i]);
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }
}
