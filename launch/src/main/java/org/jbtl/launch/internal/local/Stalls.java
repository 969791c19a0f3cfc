package org.jbtl.launch.internal.local;

import java.util.Map;
import java.util.TreeMap;
import org.jbtl.bootstrap.Stall;
import org.jspecify.annotations.Nullable;

/**
 * Each rank's latest stall. If all overlap, and every message that was sent has been received, then
 * at some moment nothing could happen any more. Thread-safe.
 */
final class Stalls {
  private final int size;
  private final Map<Integer, Stall> latest = new TreeMap<>();

  Stalls(int size) {
    this.size = size;
  }

  /** Returns the report of a deadlock, or null if there is no proof of one. */
  synchronized @Nullable String note(int rank, Stall stall) {
    latest.put(rank, stall);
    long balance = 0;
    long overlap = Long.MAX_VALUE;
    long since = stall.since();
    for (Stall each : latest.values()) {
      balance += each.balance();
      since = each.since() - since > 0 ? each.since() : since;
    }
    for (Stall each : latest.values()) {
      overlap = Math.min(overlap, each.until() - since);
    }
    if (latest.size() < size || balance != 0 || overlap <= 0) {
      return null;
    }
    StringBuilder report =
        new StringBuilder("jbtl: deadlock: every rank is waiting, and no message is on its way");
    latest.values().forEach(each -> report.append('\n').append(each.waits()));
    latest.clear();
    return report.toString();
  }
}
