package org.jbtl.mpi.internal;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Idler;
import org.jbtl.btl.Peer;
import org.jbtl.btl.internal.Log;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.p2p.Messenger;
import org.jbtl.mpi.internal.p2p.SendBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's message layer: its transports, its lock and its waiting. Everything in the internal
 * packages runs between {@link #enter} and {@link #leave}. The lock is let go only while waiting.
 */
public final class Engine implements AutoCloseable {
  /** Contexts differ above these bits, which tell a communicator's channels apart. */
  public static final int CONTEXT_SHIFT = 4;

  public static final long WORLD_CONTEXT = 0;
  public static final long SELF_CONTEXT = 1 << CONTEXT_SHIFT;
  public static final long FINALIZE_CONTEXT = 2 << CONTEXT_SHIFT;

  private static final int CONTEXT_MAKER_SHIFT = 44;
  private static final int TAKEN_PER_PROGRESS = 256;

  /** After this, a receive is posted, where stalls are looked for. */
  private static final long LONGEST_PEEK_NANOS = 50_000_000;

  private final Btl btl;
  private final Messenger messenger;
  private final @Nullable EngineLock lock;
  private final @Nullable HangReporter hangReporter;
  private final SendBuffer sendBuffer = new SendBuffer(this);
  private final Idler idler;
  private final CallerCheck callers = new CallerCheck();
  private final ArrayDeque<Operation> tracked = new ArrayDeque<>();
  private final List<Operation> awaited = new ArrayList<>();
  private long contextsMade = 2;
  private int takenDirectly;
  private boolean progressing;

  /** Takes over {@code btl}. Only an engine made for several threads ever locks. */
  public Engine(Btl btl, boolean threaded) {
    Parameters parameters = btl.job().parameters();
    Duration patience = parameters.get(MpiParameters.HANG_REPORT);
    this.btl = btl;
    this.lock = threaded ? new EngineLock() : null;
    this.hangReporter = patience.isZero() ? null : new HangReporter(btl.job().self(), patience);
    this.idler = new Idler(btl.job().isOversubscribed() || parameters.get(MpiParameters.YIELD));
    this.messenger = new Messenger(btl, parameters);
  }

  public Btl btl() {
    return btl;
  }

  public Messenger messenger() {
    return messenger;
  }

  public SendBuffer sendBuffer() {
    return sendBuffer;
  }

  public Parameters parameters() {
    return btl.job().parameters();
  }

  /** Returns this process's number, which is its rank in the world. */
  public int process() {
    return btl.rank();
  }

  public Peer peer(int process) {
    return btl.endpoint(process).peer();
  }

  /** Begins a call; if this throws, {@link #leave} must not follow. */
  public void enter() {
    if (lock != null) {
      lock.acquire();
    } else {
      callers.enter();
    }
  }

  public void leave() {
    if (lock != null) {
      lock.release();
    } else {
      callers.leave();
    }
  }

  /** As {@link MpiError#from}, naming the likely cause if threads may have broken the library. */
  public MpiError classify(RuntimeException failure) {
    boolean foreseen = failure instanceof MpiError || failure instanceof BtlException;
    return foreseen || !callers.isShared()
        ? MpiError.from(failure)
        : new MpiError(
            ErrorClass.OTHER,
            failure + "; several threads have called MPI: " + CallerCheck.REMEDY,
            failure);
  }

  /** Returns a context that no process has made or will make. */
  public long newContext() {
    return (long) process() << CONTEXT_MAKER_SHIFT | ++contextsMade << CONTEXT_SHIFT;
  }

  /** Has every {@link #progress} advance the operation until it is done. */
  public void track(Operation operation) {
    if (!operation.isDone()) {
      operation.tracked = true;
      tracked.addLast(operation);
    }
  }

  /** Does what is ready, without waiting, and returns how much. Does nothing if nested. */
  public int progress() {
    if (progressing) {
      return 0;
    }
    progressing = true;
    try {
      int work = messenger.progress(btl.progress());
      if (!tracked.isEmpty()) {
        work += advanceTracked();
      }
      if (hangReporter != null && hangReporter.isDue(work)) {
        hangReporter.report(describeWaits());
      }
      return work;
    } finally {
      progressing = false;
    }
  }

  /**
   * Makes one step of progress for a call that only tests. Programs loop over such calls, so one
   * that finds nothing yields if other ranks need the processor.
   */
  @SuppressWarnings("ThreadPriorityCheck") // a matter of speed only
  public void poll() {
    if (progress() == 0 && lock == null && btl.job().isOversubscribed()) {
      Thread.yield();
    } else if (lock != null && Thread.currentThread().isVirtual()) {
      Idler pace = lock.borrowIdler();
      lock.pause(pace, 0);
      lock.giveBack(pace);
    }
  }

  /** Sends what transports have held back of a burst of nonblocking sends. */
  public void sendDeferred() {
    if (messenger.hasDeferred()) {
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
    if (operation.isDone()) {
      return;
    }
    if (lock != null || hangReporter != null || progressing) {
      awaitObserved(operation);
      return;
    }
    idler.reset();
    for (int work = 1; !advanced(operation); work = progress()) {
      idler.idle(work);
    }
  }

  /**
   * Waits for a message from one peer, and returns its tag as {@link Endpoint#peek} does. Gives up
   * and returns {@link Endpoint#NOTHING} as soon as anything else has happened, or at once if waits
   * must be shared with other threads or reported.
   */
  public int awaitPeek(Endpoint endpoint) {
    if (lock != null || hangReporter != null || progressing) {
      return Endpoint.NOTHING;
    }
    idler.reset();
    for (int polls = 0; ; polls++) {
      int tag = endpoint.peek();
      if (tag != Endpoint.NOTHING) {
        return tag;
      }
      // Progress would hand the awaited message to the queue, so a short wait does without.
      if (polls > 0
          && !idler.isSpinning()
          && (progress() > 0 || idler.hasWaited(LONGEST_PEEK_NANOS))) {
        return Endpoint.NOTHING;
      }
      idler.pause();
    }
  }

  /** Follows a message taken without progress, so that a peer who is never late starves nobody. */
  public void progressNowAndThen() {
    if (++takenDirectly % TAKEN_PER_PROGRESS == 0) {
      progress();
    }
  }

  /** Waits until {@code done} is true; it is not asked again after that. */
  public void awaitUntil(BooleanSupplier done, Supplier<String> description) {
    await(
        new Operation() {
          @Override
          protected void advance() {
            if (done.getAsBoolean()) {
              finish();
            }
          }

          @Override
          public String describe() {
            return description.get();
          }
        });
  }

  /** Prints the counters if they were asked for, and closes the transports. */
  @Override
  public void close() {
    if (parameters().get(MpiParameters.PRINT_COUNTERS)) {
      printCounters();
    }
    try {
      btl.close();
    } finally {
      // Unfinished operations would keep the program's arenas open.
      messenger.abandonAll();
      advanceTracked();
    }
  }

  private void awaitObserved(Operation operation) {
    if (progressing) {
      throw ErrorClass.OTHER.error("a user function cannot make a call that waits");
    }
    Idler pace = lock == null ? idler : lock.borrowIdler();
    pace.reset();
    awaited.add(operation);
    if (hangReporter != null) {
      hangReporter.isDue(1);
    }
    try {
      for (int work = 1; !advanced(operation); work = progress()) {
        if (lock == null) {
          pace.idle(work);
        } else {
          lock.pause(pace, work);
        }
      }
    } finally {
      awaited.remove(operation);
      if (lock != null) {
        lock.giveBack(pace);
      }
    }
  }

  private static boolean advanced(Operation operation) {
    if (!operation.isDone() && !operation.tracked) {
      operation.advance();
    }
    return operation.isDone();
  }

  private int advanceTracked() {
    int finished = 0;
    for (int i = tracked.size(); i > 0; i--) {
      Operation operation = tracked.removeFirst();
      if (!operation.isDone()) {
        operation.advance();
      }
      if (operation.isDone()) {
        operation.tracked = false;
        finished++;
      } else {
        tracked.addLast(operation);
      }
    }
    return finished;
  }

  private List<String> describeWaits() {
    Set<String> waits = new LinkedHashSet<>();
    for (Iterable<Operation> operations : List.of(awaited, tracked, messenger.pending())) {
      for (Operation operation : operations) {
        waits.add(operation.describe());
      }
    }
    return List.copyOf(waits);
  }

  private void printCounters() {
    List<String> lines = new ArrayList<>();
    String prefix = "jbtl: rank " + process() + " ";
    for (int process = 0; process < btl.size(); process++) {
      Endpoint endpoint = btl.endpoint(process);
      if (!endpoint.counters().snapshot().isEmpty()) {
        lines.add(prefix + "to " + endpoint + ": " + endpoint.counters().snapshot());
      }
    }
    for (BtlModule module : btl.modules()) {
      if (!module.counters().snapshot().isEmpty()) {
        lines.add(prefix + module.name() + ": " + module.counters().snapshot());
      }
    }
    Log.report(String.join("\n", lines));
  }
}
