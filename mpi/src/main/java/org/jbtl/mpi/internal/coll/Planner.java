package org.jbtl.mpi.internal.coll;

import java.util.ArrayDeque;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.Engine;

/** What the collectives of a family of communicators share: thresholds, and idle schedules. */
public final class Planner {
  /** The most scratch memory that idle schedules hold between them. */
  private static final long KEPT_LIMIT = 64 << 20;

  final Engine engine;
  final long shortLimit;
  final long longThreshold;
  final int directRanks;
  final CollectiveParameters.Star star;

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
  }

  Schedule take() {
    if (!favouriteBusy) {
      favouriteBusy = true;
      return favourite;
    }
    Schedule schedule = idle.pollLast();
    if (schedule == null) {
      return new Schedule(this);
    }
    kept -= schedule.scratch.reset();
    return schedule;
  }

  void giveBack(Schedule schedule) {
    long bytes = schedule.scratch.reset();
    if (schedule.equals(favourite)) {
      favouriteBusy = false;
      return;
    }
    if (kept + bytes > KEPT_LIMIT) {
      schedule.scratch.discard();
    } else {
      kept += bytes;
    }
    idle.addLast(schedule);
  }
}
