package org.jbtl.engine.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jbtl.bootstrap.Stall;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.internal.Log;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** Looks, once a second on the progress thread, for a rank that cannot go on by itself. */
final class Watchdog {
  private static final long PERIOD_NANOS = 1_000_000_000;

  /**
   * Equal samples mean that nothing has happened between them: each wait has a waiter of its own.
   */
  private record Sample(
      Set<Waiter> waiters, long sent, long received, Map<Thread, List<StackTraceElement>> stacks) {}

  private final Workers workers;
  private final Thread initializer = Thread.currentThread();
  private long nextLook = System.nanoTime() + PERIOD_NANOS;
  private @Nullable Sample last;
  private long since;
  private int looksWithoutInitializer;

  Watchdog(Workers workers) {
    this.workers = workers;
  }

  void lookIfDue() {
    if (System.nanoTime() - nextLook < 0) {
      return;
    }
    nextLook = System.nanoTime() + PERIOD_NANOS;
    if (looksWithoutInitializer < 2 && !initializer.isAlive()) {
      lookForMissingFinalize();
    }
    boolean parked = false;
    for (Worker worker : workers.all()) {
      parked |= worker.hasSleepers();
    }
    if (parked && isWatchedByLauncher()) {
      lookForStall();
    }
  }

  private boolean isWatchedByLauncher() {
    Parameters parameters = workers.btl().job().parameters();
    boolean wanted =
        parameters.get(MpiParameters.END_DEADLOCK)
            && (parameters.isSet(MpiParameters.END_DEADLOCK)
                || parameters.get(MpiParameters.HANG_REPORT).isZero());
    return wanted
        && workers.btl().bootstrap().detectsDeadlock()
        && workers.disconnections().isEmpty();
  }

  private void lookForMissingFinalize() {
    List<String> survivors = new ThreadCensus().idleSurvivors();
    looksWithoutInitializer = survivors.isEmpty() ? 0 : looksWithoutInitializer + 1;
    if (looksWithoutInitializer == 2) {
      Log.report(
          "jbtl: "
              + describeSelf()
              + ": thread "
              + initializer.getName()
              + " has ended without MPI.Finalize, and the idle threads "
              + survivors
              + " keep the JVM alive. Call Finalize, and shut executors down");
    }
  }

  private void lookForStall() {
    Map<Waiter, String> waits = new LinkedHashMap<>();
    long sent = 0;
    long received = 0;
    long before = System.nanoTime();
    Sample earlier = last;
    last = null;
    for (Worker worker : workers.all()) {
      if (!worker.tryEnterInBackground()) {
        return;
      }
      try {
        List<Waiter> sleepers = worker.stalledSleepers();
        if (sleepers == null) {
          return;
        }
        sleepers.forEach(waiter -> waits.put(waiter, waiter.operation.describe()));
        for (Endpoint endpoint :
            worker.modules().stream().flatMap(module -> module.endpoints().stream()).toList()) {
          sent += endpoint.counters().snapshot().getOrDefault("messages_sent", 0L);
          received += endpoint.counters().snapshot().getOrDefault("messages_received", 0L);
        }
      } finally {
        worker.leave();
      }
    }
    ThreadCensus threads = new ThreadCensus();
    if (waits.isEmpty() || !threads.isInert()) {
      return;
    }
    last = new Sample(waits.keySet(), sent, received, threads.stacks);
    if (!last.equals(earlier)) {
      since = System.nanoTime();
    } else if (before - since > PERIOD_NANOS * 3 / 2) {
      StringJoiner lines = new StringJoiner("\n");
      waits.forEach(
          (waiter, what) ->
              lines.add(
                  "  "
                      + describeSelf()
                      + " waits "
                      + threads.placeOf(waiter.thread)
                      + " for "
                      + what));
      workers.btl().bootstrap().report(new Stall(since, before, sent - received, lines.toString()));
    }
  }

  private String describeSelf() {
    return "rank " + workers.btl().rank() + " (pid " + workers.btl().job().self().pid() + ")";
  }
}
