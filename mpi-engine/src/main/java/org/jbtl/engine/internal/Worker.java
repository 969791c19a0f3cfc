package org.jbtl.engine.internal;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Idler;
import org.jbtl.btl.Job;
import org.jbtl.btl.WakeUp;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.coll.SchedulePool;
import org.jbtl.engine.internal.comm.ContextTable;
import org.jbtl.engine.internal.p2p.MessageLayer;
import org.jbtl.engine.internal.rma.WindowService;
import org.jspecify.annotations.Nullable;

/**
 * One set of transports with its matching, its schedules and its lock. Everything in the internal
 * packages runs between {@link #enter} and {@link #leave}, which its caller calls unless it says
 * otherwise, and lets the lock go only while waiting.
 *
 * <p>Of the threads that wait, one polls for all. It does so for 10 ms, or a virtual thread for
 * some microseconds; then it parks and leaves the polling to {@link BackgroundProgress}.
 */
public final class Worker extends BiasedLock {
  private static final int STREAK_FOR_BIAS = 256;
  private static final int TAKEN_PER_PROGRESS = 256;
  private static final long POLLING_NANOS = 9_000_000;
  private static final int MOST_FOLLOWERS = 2;
  private static final int QUIET_YIELDS = 2;
  private static final long VIRTUAL_NAP_NANOS = 20_000;
  private static final long RETRY_NANOS = 200_000;

  /** Less is moved sooner than the progress thread wakes, and can wait for its next sample. */
  private static final long LEAST_WORTH_HELP = 128 * 1024;

  final BackgroundProgress background;

  private final Workers family;
  private final PeerTable peers;
  private final int index;
  private final ContextTable contexts;
  private final BtlModule[] modules;
  private final MessageLayer layer;
  private final SchedulePool schedules;
  private final @Nullable HangReporter hangReporter;
  private final boolean crowded;
  private final Idler idler;
  private final ArrayDeque<PolledOperation> tracked = new ArrayDeque<>();
  private final ArrayDeque<Operation> ready = new ArrayDeque<>();
  private final List<Operation> awaited = new ArrayList<>();
  private final ArrayDeque<Waiter> followers = new ArrayDeque<>();
  private final Set<Waiter> sleepers = new LinkedHashSet<>();
  private @Nullable RuntimeException backgroundFailure;
  private int takenDirectly;
  private int yieldsWithoutProgress;
  private @Nullable WindowService windowService;
  private boolean progressing;
  private boolean hasPoller;
  private boolean closed;

  @SuppressWarnings("this-escape") // the parts only keep the reference
  Worker(
      Workers family, PeerTable peers, int index, List<BtlModule> modules, ProgressThread helper) {
    super(STREAK_FOR_BIAS);
    Job job = peers.btl().job();
    this.peers = peers;
    Duration patience = job.parameters().get(MpiParameters.HANG_REPORT);
    this.family = family;
    this.index = index;
    this.modules = modules.toArray(new BtlModule[0]);
    hangReporter = patience.isZero() ? null : new HangReporter(job.self(), patience);
    crowded = job.isOversubscribed();
    idler = new Idler(crowded || job.parameters().get(MpiParameters.YIELD));
    layer = new MessageLayer(this, modules, job.parameters());
    contexts = new ContextTable(layer);
    schedules = new SchedulePool(layer, this, job.parameters());
    background = new BackgroundProgress(this, helper);
    if (index == 0 && job.isLazy()) {
      peers
          .btl()
          .lookUpThrough(
              lookUp -> {
                enter();
                try {
                  lookUp.run();
                } finally {
                  leave();
                }
              });
    }
  }

  public Workers family() {
    return family;
  }

  public int index() {
    return index;
  }

  public PeerTable peers() {
    return peers;
  }

  public ContextTable contexts() {
    return contexts;
  }

  public List<BtlModule> modules() {
    return List.of(modules);
  }

  public MessageLayer layer() {
    return layer;
  }

  public SchedulePool schedules() {
    return schedules;
  }

  /** Returns what serves windows, which is made for the first one. */
  public WindowService windowService() {
    if (windowService == null) {
      windowService = new WindowService(this);
    }
    return windowService;
  }

  public void enter() {
    if (!acquireByFirstBias()) {
      enterOtherwise();
    }
  }

  public void leave() {
    release();
  }

  /** Has every {@link #progress} advance the operation until it is done. */
  public void track(PolledOperation operation) {
    if (!operation.isDone() && !operation.tracked) {
      operation.tracked = true;
      tracked.addLast(operation);
    }
  }

  /** Has {@link #progress} advance the operation once, outside the transports. */
  public void advanceSoon(Operation operation) {
    ready.addLast(operation);
  }

  /**
   * Says that the caller may now compute while an operation has {@code bytes} to move. Takes the
   * lock itself.
   */
  public void expectAbsence(long bytes) {
    if (bytes >= LEAST_WORTH_HELP) {
      enter();
      try {
        background.onLongOperation();
      } finally {
        leave();
      }
    }
  }

  /** Returns whether the caller has been called by {@link #progress}. */
  public boolean isProgressing() {
    return progressing;
  }

  /** Returns whether a thread waits by polling, and so will make more progress if it needs to. */
  public boolean hasPoller() {
    return hasPoller;
  }

  /** Does what is ready, without waiting, and returns how much. Does nothing if nested. */
  public int progress() {
    if (backgroundFailure != null) {
      rethrow(backgroundFailure);
    }
    return progress(true);
  }

  /**
   * Makes one step of progress for a call that only tests. Programs loop over such calls, so one
   * that finds nothing gives way.
   */
  @SuppressWarnings("ThreadPriorityCheck") // a matter of speed only
  public void poll() {
    int work = progress();
    if (work > 0 || progressing || family.progressOthers(this) > 0) {
      return;
    }
    if (Thread.currentThread().isVirtual()) {
      // Virtual threads that only yield keep their carriers from those that have yet to run.
      int holds = suspend();
      LockSupport.parkNanos(VIRTUAL_NAP_NANOS);
      resume(holds);
    } else if (isWanted()) {
      letOthersIn();
    } else if (crowded) {
      Thread.yield();
    }
  }

  /** Sends what transports have held back of a burst of nonblocking sends. */
  public void sendDeferred() {
    if (layer.hasDeferred()) {
      progress();
    }
  }

  /** Waits until the operation is done, and throws its error if it has one. */
  public void await(Operation operation) {
    awaitQuietly(operation);
    MpiError error = operation.error();
    if (error != null) {
      throw error;
    }
  }

  /** Waits until the operation is done, leaving its error to the caller. */
  public void awaitQuietly(Operation operation) {
    if (!advanced(operation)) {
      awaitUnfinished(operation);
    }
  }

  /**
   * Waits until {@code done} is true; it is not asked again after that. Any thread may be the one
   * to ask.
   */
  public void awaitUntil(BooleanSupplier done, Supplier<String> description) {
    await(
        new PolledOperation() {
          @Override
          protected void advance() {
            try {
              if (done.getAsBoolean()) {
                finish();
              }
            } catch (RuntimeException e) {
              fail(MpiError.from(e));
            }
          }

          @Override
          public String describe() {
            return description.get();
          }
        });
  }

  /**
   * Waits for a message from one peer, and returns its tag as {@link Endpoint#peek} does. Gives up
   * and returns {@link Endpoint#NOTHING} as soon as anything else has happened or another thread
   * wants the worker.
   */
  public int awaitPeek(Endpoint endpoint) {
    if (hasPoller || progressing) {
      return Endpoint.NOTHING;
    }
    for (int polls = 0; ; polls++) {
      int tag = endpoint.peek();
      if (tag != Endpoint.NOTHING || !pausePeeking(polls)) {
        return tag;
      }
    }
  }

  /**
   * Follows look number {@code polls} of a wait like {@link #awaitPeek}, and returns whether to
   * look again.
   */
  public boolean pausePeeking(int polls) {
    if (polls == 0) {
      idler.reset();
      yieldsWithoutProgress = 0;
    }
    // Progress would hand the awaited message to the queue, so a short wait does without.
    if (hasPoller || progressing || (!idler.isSpinning() && shouldStopPeeking())) {
      return false;
    }
    idler.pause();
    return true;
  }

  /**
   * Makes step number {@code polls} of a wait that needs no operation. Returns false, with nothing
   * done, once the caller should wait for one instead.
   */
  public boolean pollBriefly(int polls) {
    if (hasPoller || progressing || isWanted()) {
      return false;
    }
    if (polls == 0) {
      idler.reset();
    } else if (!idler.isSpinning() && (family.progressOthers(this) > 0 || hasPolledEnough())) {
      return false;
    }
    idler.idle(progress());
    return true;
  }

  /**
   * Makes step number {@code polls} of a wait for room, or for a lock, that {@code needy} needs.
   */
  public void pause(int polls, Operation needy) {
    if (!pollBriefly(polls)) {
      long end = System.nanoTime() + RETRY_NANOS;
      awaitUntil(() -> System.nanoTime() - end > 0, needy::describe);
    }
  }

  /** Follows a message taken without progress, so that a peer who is never late starves nobody. */
  public void progressNowAndThen() {
    if ((++takenDirectly & (TAKEN_PER_PROGRESS - 1)) == 0) {
      interruptTaking();
    }
  }

  /**
   * Returns a count that grows while somebody looks for messages. Without the lock it is a hint.
   */
  int activity() {
    return (int) layer.polls() + takenDirectly;
  }

  /** Returns whether threads are parked. Without the lock it is a hint. */
  boolean hasSleepers() {
    return !sleepers.isEmpty();
  }

  /** Returns the parked threads if only a message can wake them, and otherwise null. */
  @Nullable List<Waiter> stalledSleepers() {
    boolean stalled =
        !layer.needsPolling()
            && layer.isSettled()
            && ready.isEmpty()
            && followers.isEmpty()
            && modules().stream().allMatch(BtlModule::isIdle)
            && sleepers.stream().noneMatch(waiter -> waiter.operation.isDone());
    return stalled ? List.copyOf(sleepers) : null;
  }

  /** Takes the lock for the progress thread, if no thread of the program is polling. */
  boolean tryEnterInBackground() {
    if (!tryAcquireAsHelper()) {
      return false;
    }
    boolean unattended = !hasPoller && !closed && backgroundFailure == null;
    if (!unattended) {
      leave();
    }
    return unattended;
  }

  /** As {@link #progress}; a failure is kept for the program's next call that polls. */
  int progressInBackground() {
    try {
      layer.readClock(hasSleepers());
      return progress(hasSleepers());
    } catch (RuntimeException | Error e) {
      backgroundFailure =
          e instanceof RuntimeException unchecked
              ? unchecked
              : new MpiError(
                  e instanceof OutOfMemoryError ? ErrorClass.NO_MEM : ErrorClass.INTERN,
                  "the progress thread met " + e,
                  e);
      sleepers.forEach(Waiter::signal);
      return 0;
    }
  }

  /** Makes progress for a thread that waits on another worker, if this one is its own too. */
  int progressIfOwn() {
    if (!wasLastUsedHere() || !(acquireByBias() || tryAcquireAsHelper())) {
      return 0;
    }
    try {
      return closed || hasPoller ? 0 : progress();
    } finally {
      leave();
    }
  }

  /** Arms the transports, and returns whether nothing can happen without a wake-up. */
  boolean arm(WakeUp wakeUp) {
    boolean complete =
        !layer.needsPolling() && ready.isEmpty() && (hangReporter == null || !hasSleepers());
    for (PolledOperation operation : tracked) {
      complete &= !operation.isTimed();
    }
    for (BtlModule module : modules) {
      complete &= module.arm(wakeUp);
    }
    return complete;
  }

  /** Closes the transports, and ends what is unfinished. */
  void close() {
    enter();
    try {
      closed = true;
      if (index == 0) {
        peers.btl().close();
      } else {
        modules().forEach(BtlModule::close);
      }
    } finally {
      // Unfinished operations would keep the program's arenas open.
      layer.abandonAll();
      if (windowService != null) {
        windowService.abandonAll();
      }
      advanceOperations();
      sleepers.forEach(Waiter::signal);
      leave();
    }
  }

  private void enterOtherwise() {
    if (!acquireByBias()) {
      acquireByMutex();
      background.onEntry();
    }
  }

  private int progress(boolean programWaits) {
    if (progressing || closed) {
      return 0;
    }
    progressing = true;
    try {
      int work = 0;
      for (BtlModule module : modules) {
        work += module.progress();
      }
      work = layer.progress(work, programWaits);
      if (!tracked.isEmpty() || !ready.isEmpty()) {
        work += advanceOperations();
      }
      if (hangReporter != null && hangReporter.isDue(programWaits ? work : 1)) {
        hangReporter.report(describeWaits());
      }
      return work;
    } finally {
      progressing = false;
    }
  }

  private void rethrow(RuntimeException failure) {
    backgroundFailure = null;
    throw failure;
  }

  private void awaitUnfinished(Operation operation) {
    if (progressing) {
      throw ErrorClass.OTHER.error("a user function cannot make a call that waits");
    }
    if (hangReporter != null) {
      awaited.add(operation);
      hangReporter.isDue(1);
    }
    try {
      while (!operation.isDone()) {
        if (!(hasPoller ? follow(operation) : pollFor(operation))) {
          sleep(operation);
        }
      }
    } finally {
      if (hangReporter != null) {
        awaited.remove(operation);
      }
      if (!followers.isEmpty() && !hasPoller) {
        followers.getFirst().signal();
      }
    }
  }

  /** Polls for all waiting threads until the operation is done, or returns false to sleep. */
  private boolean pollFor(Operation operation) {
    hasPoller = true;
    try {
      idler.reset();
      while (pollOnce(operation)) {}
      return operation.isDone();
    } finally {
      hasPoller = false;
    }
  }

  /** Returns whether to poll again. Apart from its loop, which the JIT compiles several times. */
  private boolean pollOnce(Operation operation) {
    int work = progress();
    if (advanced(operation)) {
      return false;
    }
    if (isWanted()) {
      letOthersIn();
    }
    if (work == 0 && !idler.isSpinning()) {
      work = family.progressOthers(this);
      if (work == 0 && hasPolledEnough()) {
        return false;
      }
    }
    idler.idle(work);
    return true;
  }

  private void interruptTaking() {
    // Ever more seldom. The JIT must see a bias lost, or it compiles every call again when one is.
    if (Integer.bitCount(takenDirectly) == 1) {
      dropBias();
    }
    progress();
  }

  private boolean shouldStopPeeking() {
    return isWanted()
        || (++yieldsWithoutProgress > QUIET_YIELDS
            && (progress() + family.progressOthers(this) > 0 || hasPolledEnough()));
  }

  private boolean hasPolledEnough() {
    return idler.hasWaited(POLLING_NANOS) || Thread.currentThread().isVirtual();
  }

  /** Watches the operation until it is done or the poller has left, or returns false to sleep. */
  private boolean follow(Operation operation) {
    if (followers.size() >= MOST_FOLLOWERS || Thread.currentThread().isVirtual()) {
      return false;
    }
    operation.leaveTo(this);
    if (operation.isDone()) {
      return true;
    }
    Waiter waiter = new Waiter(operation);
    followers.addLast(waiter);
    int holds = suspend();
    boolean signalled = waiter.spin(POLLING_NANOS);
    resume(holds);
    followers.remove(waiter);
    return signalled;
  }

  private void sleep(Operation operation) {
    operation.leaveTo(this);
    if (operation.isDone()) {
      return;
    }
    Waiter waiter = new Waiter(operation);
    sleepers.add(waiter);
    if (!hasPoller && !followers.isEmpty()) {
      followers.getFirst().signal();
    } else if (!hasPoller) {
      background.request();
    }
    int holds = suspend();
    waiter.park();
    resume(holds);
    sleepers.remove(waiter);
  }

  private void letOthersIn() {
    int holds = suspend();
    yieldToWaiters();
    resume(holds);
  }

  /** Releases the lock, however often this thread holds it, and returns how often that was. */
  private int suspend() {
    int holds = holdCount();
    for (int i = 0; i < holds; i++) {
      leave();
    }
    return holds;
  }

  private void resume(int holds) {
    for (int i = 0; i < holds; i++) {
      enter();
    }
  }

  private static boolean advanced(Operation operation) {
    if (!operation.isDone() && !operation.tracked) {
      operation.advance();
    }
    return operation.isDone();
  }

  private int advanceOperations() {
    int work = 0;
    for (; !ready.isEmpty(); work++) {
      ready.removeFirst().advance();
    }
    for (int i = tracked.size(); i > 0; i--) {
      PolledOperation operation = tracked.removeFirst();
      if (!operation.isDone()) {
        operation.advance();
      }
      if (operation.isDone()) {
        operation.tracked = false;
        work++;
      } else {
        tracked.addLast(operation);
      }
    }
    return work;
  }

  private List<String> describeWaits() {
    Set<String> waits = new LinkedHashSet<>();
    for (Iterable<? extends Operation> operations :
        List.of(awaited, tracked, schedules.underWay(), layer.pending())) {
      for (Operation operation : operations) {
        waits.add(operation.describe());
      }
    }
    return List.copyOf(waits);
  }
}
