package org.jbtl.engine.internal.coll;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.MessageLayer;
import org.jbtl.mca.Parameters;

/** What all of a worker's collectives share: thresholds, schedules and their monitor. */
public final class SchedulePool {
  /** The most scratch memory that idle schedules hold between them. */
  private static final long KEPT_LIMIT = 64 << 20;

  final Worker worker;
  final long shortLimit;
  final long longThreshold;
  final int directRanks;
  final CollectiveParameters.Star star;
  final CallMonitor monitor;

  // Two, since the progress of a step that waits for its operand may run other steps.
  final FlatCombiner arrivalCombiner = new FlatCombiner();
  final FlatCombiner localCombiner = new FlatCombiner();

  private final ScheduleCache cache = new ScheduleCache(this);

  /** The schedules that may be in use; the primary always counts. */
  private final List<Schedule> busy = new ArrayList<>();

  private final ArrayDeque<Schedule> idle = new ArrayDeque<>();
  private long kept;

  /** Serves one call at a time without passing through the queue, which most programs only need. */
  private final Schedule primary;

  private boolean primaryBusy;

  @SuppressWarnings("this-escape") // the first schedule only keeps the reference
  public SchedulePool(MessageLayer layer, Worker worker, Parameters parameters) {
    this.worker = worker;
    shortLimit = parameters.get(CollectiveParameters.SHORT_LIMIT);
    longThreshold = parameters.get(CollectiveParameters.LONG_THRESHOLD);
    directRanks = parameters.get(CollectiveParameters.DIRECT_RANKS);
    star = parameters.get(CollectiveParameters.STAR);
    primary = new Schedule(this, null);
    busy.add(primary);
    monitor = new CallMonitor(layer, busy);
    layer.listen(monitor);
  }

  public ScheduleCache cache() {
    return cache;
  }

  public List<Schedule> underWay() {
    return busy.stream().filter(Schedule::isUnderWay).toList();
  }

  /** Returns how many communicators use the worker. Without its lock it is a hint. */
  public int teams() {
    return monitor.openCounters();
  }

  Schedule take() {
    if (!primaryBusy) {
      primaryBusy = true;
      return primary;
    }
    Schedule schedule = idle.pollLast();
    if (schedule == null) {
      schedule = new Schedule(this, null);
    }
    kept -= schedule.scratch.reset();
    return occupy(schedule);
  }

  /** Shows a schedule to the monitor until it is {@linkplain #vacate vacated}. */
  Schedule occupy(Schedule schedule) {
    schedule.placeAmongBusy = busy.size();
    busy.add(schedule);
    return schedule;
  }

  void vacate(Schedule schedule) {
    Schedule last = busy.removeLast();
    if (!last.equals(schedule)) {
      last.placeAmongBusy = schedule.placeAmongBusy;
      busy.set(last.placeAmongBusy, last);
    }
  }

  void giveBack(Schedule schedule) {
    long bytes = schedule.scratch.reset();
    if (schedule.equals(primary)) {
      primaryBusy = false;
      return;
    }
    vacate(schedule);
    if (kept + bytes > KEPT_LIMIT) {
      schedule.scratch.discard();
    } else {
      kept += bytes;
    }
    idle.addLast(schedule);
  }
}
