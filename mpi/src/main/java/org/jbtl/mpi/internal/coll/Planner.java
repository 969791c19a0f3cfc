package org.jbtl.mpi.internal.coll;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.Engine;

/** What all of a rank's collectives share: thresholds, schedules and their monitor. */
public final class Planner {
  /** The most scratch memory that idle schedules hold between them. */
  private static final long KEPT_LIMIT = 64 << 20;

  final Engine engine;
  final long shortLimit;
  final long longThreshold;
  final int directRanks;
  final CollectiveParameters.Star star;
  final CallMonitor monitor;

  /** The schedules that may be in use; the favourite always counts. */
  private final List<Schedule> busy = new ArrayList<>();

  private final ArrayDeque<Schedule> idle = new ArrayDeque<>();
  private long kept;

  /** Serves one call at a time without passing through the queue, which most programs only need. */
  private final Schedule favourite;

  private boolean favouriteBusy;

  public Planner(Engine engine) {
    Parameters parameters = engine.parameters();
    this.engine = engine;
    shortLimit = parameters.get(CollectiveParameters.SHORT_LIMIT);
    longThreshold = parameters.get(CollectiveParameters.LONG_THRESHOLD);
    directRanks = parameters.get(CollectiveParameters.DIRECT_RANKS);
    star = parameters.get(CollectiveParameters.STAR);
    favourite = new Schedule(this);
    busy.add(favourite);
    monitor = new CallMonitor(engine.messenger(), busy);
    engine.messenger().listen(monitor);
  }

  Schedule take() {
    if (!favouriteBusy) {
      favouriteBusy = true;
      return favourite;
    }
    Schedule schedule = idle.pollLast();
    if (schedule == null) {
      schedule = new Schedule(this);
    }
    kept -= schedule.scratch.reset();
    schedule.placeAmongBusy = busy.size();
    busy.add(schedule);
    return schedule;
  }

  void giveBack(Schedule schedule) {
    long bytes = schedule.scratch.reset();
    if (schedule.equals(favourite)) {
      favouriteBusy = false;
      return;
    }
    Schedule last = busy.removeLast();
    if (!last.equals(schedule)) {
      last.placeAmongBusy = schedule.placeAmongBusy;
      busy.set(last.placeAmongBusy, last);
    }
    if (kept + bytes > KEPT_LIMIT) {
      schedule.scratch.discard();
    } else {
      kept += bytes;
    }
    idle.addLast(schedule);
  }
}
