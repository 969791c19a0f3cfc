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
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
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
  private final List<Target> targets;
  private final WindowLocks locks;
  private boolean fenced;
  private boolean lockedAll;
  private int holds;
  private @Nullable List<Target> started;
  private @Nullable List<Operation> exposure;

  Epochs(Context context, List<Target> targets, WindowLocks locks) {
    this.context = context;
    this.channel = context.pointToPoint();
    this.worker = channel.worker();
    this.targets = targets;
    this.locks = locks;
  }

  public void fence(int assertion) {
    context.team().beginCall(CollectiveKind.WINDOW_FENCE);
    try {
      checkAssertion(assertion, NO_PRECEDE | NO_PUT | NO_STORE | NO_SUCCEED);
      checkClosed("fence");
      drain(targets);
      InternalCollectives.barrier(context.team());
      fenced = (assertion & NO_SUCCEED) == 0;
    } finally {
      context.team().endCall();
    }
  }

  /** Opens this rank's memory to some processes. */
  public void post(ProcessGroup processes, int assertion) {
    checkAssertion(assertion, NO_CHECK | NO_PUT | NO_STORE);
    require(exposure == null, "the window is already posted");
    List<Operation> completions = new ArrayList<>();
    for (Target origin : targetsOf(processes)) {
      completions.add(expect(origin, COMPLETED_TAG));
      // Not awaited here: without credit it ends only once the origin has called start.
      completions.add(tell(origin, POSTED_TAG));
    }
    exposure = completions;
  }

  /** Begins to access some processes; the first access to each waits for its post. */
  public void start(ProcessGroup processes, int assertion) {
    checkAssertion(assertion, NO_CHECK);
    require(started == null && holds == 0, "an access epoch is already open");
    started = targetsOf(processes);
    fenced = false;
    for (Target target : started) {
      target.hold = Hold.STARTED;
      target.permit = expect(target, POSTED_TAG);
    }
  }

  public void complete() {
    List<Target> accessed = started;
    if (accessed == null) {
      throw ErrorClass.RMA_SYNC.error("complete without start");
    }
    started = null;
    for (Target target : accessed) {
      target.hold = Hold.NONE;
    }
    // One target's failure must not leave the others waiting.
    MpiError first = null;
    for (Target target : accessed) {
      try {
        drain(List.of(target));
        awaitPermit(target);
        worker.await(tell(target, COMPLETED_TAG));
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
    List<Operation> completions = exposure;
    if (completions == null) {
      throw ErrorClass.RMA_SYNC.error("wait or test without post");
    }
    if (!wait) {
      worker.poll();
      if (!completions.stream().allMatch(Operation::isDone)) {
        return false;
      }
    }
    exposure = null;
    for (Operation completion : completions) {
      worker.await(completion);
      completion.release();
    }
    return true;
  }

  public void lock(int rank, boolean exclusive, int assertion) {
    checkAssertion(assertion, NO_CHECK);
    Target target = target(rank);
    require(
        started == null && target.hold == Hold.NONE,
        "an access epoch on rank " + rank + " is already open");
    checkLockable(target);
    acquire(target, exclusive, assertion);
  }

  public void unlock(int rank) {
    Target target = target(rank);
    require(isLocked(target) && !lockedAll, "unlock of rank " + rank + " without lock");
    release(target);
  }

  public void lockAll(int assertion) {
    checkAssertion(assertion, NO_CHECK);
    require(started == null && holds == 0, "an access epoch is already open");
    targets.forEach(this::checkLockable);
    for (Target target : targets) {
      acquire(target, false, assertion);
    }
    lockedAll = true; // after a failure, unlock releases the locks that were taken
  }

  public void unlockAll() {
    require(lockedAll, "unlockAll without lockAll");
    lockedAll = false;
    for (Target target : targets) {
      release(target);
    }
  }

  public void flush(int rank) {
    Target target = target(rank);
    require(isLocked(target), "flush of rank " + rank + " without lock");
    drain(List.of(target));
  }

  public void flushAll() {
    require(holds > 0, "flush without lock");
    drain(targets);
  }

  /** Orders this rank's own loads and stores, and serves peers whose accesses need it. */
  public void sync() {
    worker.poll();
    VarHandle.fullFence();
  }

  /** Returns a target that may be accessed now. */
  Target admit(int rank) {
    Target target = target(rank);
    if (target.hold == Hold.NONE && !fenced) {
      throw ErrorClass.RMA_SYNC.error(
          "rank " + rank + " is accessed outside an epoch: call fence, start or lock first");
    }
    awaitPermit(target);
    return target;
  }

  /** Completes all accesses, and waits until every rank has. */
  void close() {
    context.team().beginCall(CollectiveKind.WINDOW_FREE);
    try {
      checkClosed("free");
      drain(targets);
      InternalCollectives.barrier(context.team());
    } finally {
      context.team().endCall();
    }
  }

  private void acquire(Target target, boolean exclusive, int assertion) {
    target.locked = (assertion & NO_CHECK) == 0;
    if (target.locked) {
      locks.lock(target, exclusive);
    }
    target.hold = exclusive ? Hold.EXCLUSIVE : Hold.SHARED;
    fenced = false;
    holds++;
  }

  private void release(Target target) {
    boolean exclusive = target.hold == Hold.EXCLUSIVE;
    boolean locked = target.locked;
    target.hold = Hold.NONE;
    holds--;
    try {
      drain(List.of(target));
    } finally {
      if (locked) {
        locks.unlock(target, exclusive);
      }
    }
  }

  private void drain(List<Target> some) {
    worker.progress(); // a rank that only ever flushes must still serve its peers
    MpiError first = null;
    for (Target target : some) {
      if (target.unfinished > 0) {
        worker.awaitUntil(
            () -> target.unfinished == 0, () -> "one-sided accesses to " + target.endpoint);
      }
      first = first == null ? target.failure : first;
      target.failure = null;
    }
    // A put to mapped memory is a plain store, which a later load could otherwise overtake.
    VarHandle.fullFence();
    if (first != null) {
      throw first;
    }
  }

  private void awaitPermit(Target target) {
    Operation permit = target.permit;
    if (permit != null) {
      worker.await(permit);
      target.permit = null;
    }
  }

  private Operation expect(Target from, int tag) {
    return PointToPoint.receive(channel, null, 0, 0, TypeMap.BYTES, from.rank, tag);
  }

  private Operation tell(Target to, int tag) {
    return PointToPoint.send(channel, SendMode.STANDARD, null, 0, 0, TypeMap.BYTES, to.rank, tag);
  }

  private Target target(int rank) {
    if (rank < 0 || rank >= targets.size()) {
      throw ErrorClass.RANK.error("there is no rank " + rank + " among " + targets.size());
    }
    return targets.get(rank);
  }

  private List<Target> targetsOf(ProcessGroup processes) {
    List<Target> some = new ArrayList<>();
    for (long process : processes.toArray()) {
      int rank = context.group().rankOf(process);
      if (rank < 0) {
        throw ErrorClass.GROUP.error("the group holds a process that is not in the window");
      }
      some.add(targets.get(rank));
    }
    return some;
  }

  private void checkClosed(String action) {
    require(
        holds == 0 && started == null && exposure == null,
        action + " while a lock, start or post is still open");
  }

  private void checkLockable(Target target) {
    if (!target.lockable || !targets.get(context.rank()).lockable) {
      throw ErrorClass.RMA_SYNC.error("the window was made with no_locks, so it cannot be locked");
    }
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
