package org.jbtl.mpool.internal;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** The free parts of an address range: best fit, and neighbours merge. Not thread-safe. */
public final class FreeRuns {
  private record Run(long address, long length) implements Comparable<Run> {
    @Override
    public int compareTo(Run other) {
      return length != other.length
          ? Long.compare(length, other.length)
          : Long.compare(address, other.address);
    }
  }

  private final TreeMap<Long, Run> byAddress = new TreeMap<>();
  private final TreeSet<Run> byLength = new TreeSet<>();

  public FreeRuns(long address, long length) {
    insert(address, length);
  }

  /** Returns the start of {@code length} bytes that are now taken, or 0 if none are free. */
  public long take(long length) {
    Run run = byLength.ceiling(new Run(0, length));
    if (run == null) {
      return 0;
    }
    remove(run);
    if (run.length > length) {
      insert(run.address + length, run.length - length);
    }
    return run.address;
  }

  public void add(long address, long length) {
    long start = address;
    long end = address + length;
    Map.Entry<Long, Run> before = byAddress.lowerEntry(start);
    if (before != null && before.getKey() + before.getValue().length == start) {
      start = before.getKey();
      remove(before.getValue());
    }
    Run after = byAddress.get(end);
    if (after != null) {
      end += after.length;
      remove(after);
    }
    insert(start, end - start);
  }

  private void insert(long address, long length) {
    Run run = new Run(address, length);
    byAddress.put(address, run);
    byLength.add(run);
  }

  private void remove(Run run) {
    byAddress.remove(run.address);
    byLength.remove(run);
  }
}
