package org.jbtl.engine.internal.file;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.Worker;
import org.jspecify.annotations.Nullable;

/**
 * Moves the data of one file's nonblocking calls, in order, on a thread that ends when it is idle.
 */
final class BackgroundAccesses {
  private static final long IDLE_SECONDS = 1;

  private final Worker worker;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final ThreadPoolExecutor thread =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("jbtl-file").factory());

  BackgroundAccesses(Worker worker) {
    this.worker = worker;
  }

  boolean isIdle() {
    return unfinished.get() == 0;
  }

  Operation start(LongSupplier move) {
    Pending pending = new Pending(move);
    unfinished.incrementAndGet();
    thread.execute(pending);
    worker.enter();
    worker.track(pending);
    worker.leave();
    return pending;
  }

  /** Waits for all that have been started, so that what follows comes after them. */
  void drain() {
    if (!isIdle()) {
      worker.enter();
      try {
        worker.awaitUntil(this::isIdle, () -> "a file's nonblocking calls");
      } finally {
        worker.leave();
      }
    }
  }

  void close() {
    drain();
    thread.shutdown();
  }

  private final class Pending extends PolledOperation implements Runnable {
    private final LongSupplier move;
    private long bytes;
    private @Nullable MpiError problem;
    private volatile boolean moved;

    Pending(LongSupplier move) {
      this.move = move;
    }

    @Override
    public void run() {
      try {
        bytes = move.getAsLong();
      } catch (RuntimeException e) {
        problem = MpiError.from(e);
      } catch (OutOfMemoryError e) {
        problem = new MpiError(ErrorClass.NO_MEM, "no room to stage a file's data", e);
      } finally {
        moved = true;
        unfinished.decrementAndGet();
      }
    }

    @Override
    public long bytes() {
      return bytes;
    }

    /** Nobody else could learn that the data was lost. */
    @Override
    public void disown() {
      worker.await(this);
    }

    @Override
    public String describe() {
      return "a nonblocking access to a file";
    }

    @Override
    protected void advance() {
      if (moved && problem != null) {
        fail(problem);
      } else if (moved) {
        finish();
      }
    }
  }
}
