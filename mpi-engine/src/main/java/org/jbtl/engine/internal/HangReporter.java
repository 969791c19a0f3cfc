package org.jbtl.engine.internal;

import java.time.Duration;
import java.util.List;
import org.jbtl.btl.Peer;
import org.jbtl.btl.internal.Log;

/** Notices a wait in which nothing happens, and prints what the rank is waiting for. */
final class HangReporter {
  private static final int MOST_LINES = 20;

  private final Peer self;
  private final long patienceNanos;
  private boolean stalled;
  private long stalledSince;
  private long reports;

  HangReporter(Peer self, Duration patience) {
    this.self = self;
    this.patienceNanos = patience.toNanos();
  }

  /** Notes the outcome of one poll, and returns whether a report is due. */
  boolean isDue(int work) {
    if (work > 0) {
      stalled = false;
      return false;
    }
    long now = System.nanoTime();
    if (!stalled) {
      stalled = true;
      stalledSince = now;
      reports = 0;
    }
    return (now - stalledSince) / patienceNanos > reports;
  }

  void report(List<String> waits) {
    long waited = System.nanoTime() - stalledSince;
    reports = waited / patienceNanos;
    StringBuilder text = new StringBuilder();
    String prefix =
        "jbtl: "
            + self
            + " (pid "
            + self.pid()
            + ") has waited "
            + Math.round(waited / 1e6) / 1e3
            + " s for ";
    for (String wait : waits.subList(0, Math.min(waits.size(), MOST_LINES))) {
      text.append(text.isEmpty() ? "" : "\n").append(prefix).append(wait);
    }
    if (waits.size() > MOST_LINES) {
      text.append('\n').append(prefix).append(waits.size() - MOST_LINES).append(" more");
    }
    if (!text.isEmpty()) {
      Log.report(text.toString());
    }
  }
}
