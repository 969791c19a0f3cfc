package org.jbtl.engine.internal.rma;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.SendMode;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.Barrier;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Schedule;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.PointToPoint;
import org.jbtl.engine.internal.rma.Target.Hold;
import org.jspecify.annotations.Nullable;

/**
 * A window's synchronisation: which targets may be accessed now, and when accesses are complete.
 */
public final class Epochs {
  private static final int NO_CHECK = 1;
  private static final int NO_PRECEDE = 2;
  private static final int NO_PUT = 4;
  private static final int NO_STORE = 8;
  private static final int NO_SUCCEED = 16;
  private static final int POSTED_TAG = 0;
  private static final int COMPLETED_TAG = 1;

  private final Context context;
  private final Channel channel;
  private final Worker worker;
  private final Targets targets;
  private final WindowLocks locks;
  private final Completions completions;
  private final boolean allLockable;

  /** The targets of {@link #start}, or those that {@link #lockAll} has locked so far. */
  private final List<Target> opened = new ArrayList<>();

  private final List<Operation> exposure = new ArrayList<>();
  private boolean fenced;
  private boolean lockedAll;
  private boolean started;
  private boolean posted;
  private int assertionOfLockAll;
  private int holds;

  Epochs(
      Context context,
      Targets targets,
      boolean allLockable,
      WindowLocks locks,
      Completions completions) {
    this.context = context;
    this.channel = context.pointToPoint();
    this.worker = channel.worker();
    this.targets = targets;
    this.locks = locks;
    this.completions = completions;
    this.allLockable = allLockable;
  }

  public void fence(int assertion) {
    Schedule barrier = context.team().schedule(CollectiveKind.WINDOW_FENCE, true);
    try {
      checkAssertion(assertion, NO_PRECEDE | NO_PUT | NO_STORE | NO_SUCCEED);
      checkClosed("fence");
      completions.drainAll(true);
      Barrier.plan(barrier);
    } catch (RuntimeException e) {
      barrier.abandon(e);
      throw e;
    }
    barrier.run();
    fenced = (assertion & NO_SUCCEED) == 0;
  }

  /** Opens this rank's memory to some processes. */
  public void post(ProcessGroup processes, int assertion) {
    checkAssertion(assertion, NO_CHECK | NO_PUT | NO_STORE);
    require(!posted, "the window is already posted");
    checkMembers(processes);
    exposure.clear();
    for (int i = 0; i < processes.size(); i++) {
      Target origin = memberOf(processes, i);
      exposure.add(expect(origin, COMPLETED_TAG));
      // Not awaited here: without credit it ends only once the origin has called start.
      exposure.add(tell(origin, POSTED_TAG));
    }
    posted = true;
  }

  /** Begins to access some processes; the first access to each waits for its post. */
  public void start(ProcessGroup processes, int assertion) {
    checkAssertion(assertion, NO_CHECK);
    require(!started && holds == 0, "an access epoch is already open");
    checkMembers(processes);
    started = true;
    fenced = false;
    opened.clear();
    for (int i = 0; i < processes.size(); i++) {
      Target target = memberOf(processes, i);
      opened.add(target);
      target.hold = Hold.STARTED;
      target.permit = expect(target, POSTED_TAG);
    }
  }

  public void complete() {
    require(started, "complete without start");
    started = false;
    for (int i = 0; i < opened.size(); i++) {
      opened.get(i).hold = Hold.NONE;
      completions.requestFlush(opened.get(i));
    }
    // One target's failure must not leave the others waiting.
    MpiError first = null;
    for (int i = 0; i < opened.size(); i++) {
      Target target = opened.get(i);
      try {
        completions.drain(target, true);
        awaitPermit(target);
        finish(tell(target, COMPLETED_TAG));
      } catch (MpiError e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Ends the epoch that {@link #post} opened if every origin has completed, and says whether. */
  public boolean endExposure(boolean wait) {
    require(posted, "wait or test without post");
    if (!wait) {
      worker.poll();
      for (int i = 0; i < exposure.size(); i++) {
        if (!exposure.get(i).isDone()) {
          return false;
        }
      }
    }
    posted = false;
    for (int i = 0; i < exposure.size(); i++) {
      finish(exposure.get(i));
    }
    return true;
  }

  public void lock(int rank, boolean exclusive, int assertion) {
    checkAssertion(assertion, NO_CHECK);
    Target target = target(rank);
    if (started || lockedAll || target.hold != Hold.NONE) {
      throw ErrorClass.RMA_SYNC.error("an access epoch on rank " + rank + " is already open");
    }
    checkLockable(target.lockable && target(ownRank()).lockable);
    acquire(target, exclusive, assertion);
  }

  public void unlock(int rank) {
    Target target = target(rank);
    if (!isLocked(target) || lockedAll) {
      throw ErrorClass.RMA_SYNC.error("unlock of rank " + rank + " without lock");
    }
    release(target);
  }

  /**
   * Locks this rank, whose memory the program may touch at once; each other is locked on first use.
   */
  public void lockAll(int assertion) {
    checkAssertion(assertion, NO_CHECK);
    require(!started && holds == 0, "an access epoch is already open");
    checkLockable(allLockable);
    opened.clear();
    assertionOfLockAll = assertion;
    lockLazily(target(ownRank()));
    lockedAll = true;
  }

  public void unlockAll() {
    require(lockedAll, "unlockAll without lockAll");
    lockedAll = false;
    for (int i = 0; i < opened.size(); i++) {
      completions.requestFlush(opened.get(i));
    }
    MpiError first = null;
    for (int i = 0; i < opened.size(); i++) {
      try {
        release(opened.get(i));
      } catch (MpiError e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Completes the accesses to a rank: at the target if {@code remotely}, and else only here. */
  public void flush(int rank, boolean remotely) {
    Target target = target(rank);
    if (!isLocked(target)) {
      if (!lockedAll) {
        throw ErrorClass.RMA_SYNC.error("flush of rank " + rank + " without lock");
      }
      lockLazily(target);
    }
    completions.drain(target, remotely);
  }

  public void flushAll(boolean remotely) {
    require(holds > 0, "flush without lock");
    completions.drainAll(remotely);
  }

  /** Orders this rank's own loads and stores, and serves peers whose accesses need it. */
  public void sync() {
    worker.poll();
    VarHandle.fullFence();
  }

  int ownRank() {
    return context.rank();
  }

  /** Returns a target that may be accessed with no more ado, or null. */
  @Nullable Target admitted(int rank) {
    Target target = targets.known(rank);
    return target != null && (target.hold != Hold.NONE || fenced) && target.permit == null
        ? target
        : null;
  }

  /** Returns a target once it may be accessed. */
  Target admit(int rank) {
    Target target = target(rank);
    if (target.hold == Hold.NONE && !fenced) {
      if (!lockedAll) {
        throw ErrorClass.RMA_SYNC.error(
            "rank " + rank + " is accessed outside an epoch: call fence, start or lock first");
      }
      lockLazily(target);
    }
    awaitPermit(target);
    return target;
  }

  /** Completes all accesses, and waits until every rank has. */
  void close() {
    context.team().beginCall(CollectiveKind.WINDOW_FREE);
    try {
      checkClosed("free");
      completions.drainAll(true);
      InternalCollectives.barrier(context.team());
    } finally {
      context.team().endCall();
    }
  }

  private void lockLazily(Target target) {
    boolean takes = (assertionOfLockAll & NO_CHECK) == 0;
    if (takes) {
      locks.lock(target, false);
    }
    if (target.hold == Hold.NONE) {
      hold(target, Hold.SHARED, takes);
      opened.add(target);
    } else if (takes) {
      locks.unlock(target, false); // another thread was quicker
    }
  }

  private void acquire(Target target, boolean exclusive, int assertion) {
    boolean takes = (assertion & NO_CHECK) == 0;
    if (takes) {
      locks.lock(target, exclusive);
    }
    hold(target, exclusive ? Hold.EXCLUSIVE : Hold.SHARED, takes);
  }

  private void hold(Target target, Hold hold, boolean locked) {
    target.locked = locked;
    target.hold = hold;
    fenced = false;
    holds++;
  }

  private void release(Target target) {
    boolean exclusive = target.hold == Hold.EXCLUSIVE;
    boolean locked = target.locked;
    target.hold = Hold.NONE;
    holds--;
    try {
      // An unlock is an atomic instruction or a transfer, either of which orders what came before.
      if (locked) {
        completions.awaitAccesses(target, true);
      } else {
        completions.drain(target, true);
      }
    } finally {
      if (locked) {
        locks.unlock(target, exclusive);
      }
    }
  }

  private void awaitPermit(Target target) {
    Operation permit = target.permit;
    if (permit != null) {
      permit.tryComplete();
      // Threads that wait for it together must not find it in use for something else.
      target.waitersForPermit++;
      try {
        worker.await(permit);
      } finally {
        target.waitersForPermit--;
      }
      if (target.waitersForPermit == 0) {
        target.permit = null;
        permit.release();
      }
    }
  }

  private void finish(Operation operation) {
    operation.tryComplete();
    worker.await(operation);
    operation.release();
  }

  private Operation expect(Target from, int tag) {
    return PointToPoint.receive(channel, null, 0, 0, TypeMap.BYTES, from.rank, tag);
  }

  private Operation tell(Target to, int tag) {
    return PointToPoint.send(channel, SendMode.STANDARD, null, 0, 0, TypeMap.BYTES, to.rank, tag);
  }

  private Target target(int rank) {
    return targets.described(rank);
  }

  private void checkMembers(ProcessGroup processes) {
    for (int i = 0; i < processes.size(); i++) {
      if (context.group().rankOf(processes.processAt(i)) < 0) {
        throw ErrorClass.GROUP.error("the group holds a process that is not in the window");
      }
    }
  }

  private Target memberOf(ProcessGroup processes, int index) {
    return targets.named(context.group().rankOf(processes.processAt(index)));
  }

  private void checkClosed(String action) {
    if (holds > 0 || started || posted) {
      throw ErrorClass.RMA_SYNC.error(action + " while a lock, start or post is still open");
    }
  }

  private static void checkLockable(boolean lockable) {
    require(lockable, "the window was made with no_locks, so it cannot be locked");
  }

  private static boolean isLocked(Target target) {
    return target.hold == Hold.SHARED || target.hold == Hold.EXCLUSIVE;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw ErrorClass.RMA_SYNC.error(otherwise);
    }
  }

  private static void checkAssertion(int assertion, int allowed) {
    if ((assertion & ~allowed) != 0) {
      throw ErrorClass.ASSERT.error("assertion " + assertion + " does not apply to this call");
    }
  }
}
