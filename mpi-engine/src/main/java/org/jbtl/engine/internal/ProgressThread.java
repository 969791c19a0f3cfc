package org.jbtl.engine.internal;

import org.jbtl.btl.WakeUp;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** The thread that moves all of a rank's workers while the program is elsewhere. */
final class ProgressThread implements Runnable {
  private final Workers workers;
  private final Watchdog watchdog;
  private final WakeUp wakeUp = new WakeUp();
  private @Nullable Thread thread;
  private volatile boolean stopped;

  ProgressThread(Workers workers) {
    this.workers = workers;
    watchdog = new Watchdog(workers);
  }

  void start() {
    thread = Uninterruptible.start("jbtl-progress", this);
  }

  void wake() {
    wakeUp.signal();
  }

  void stop() {
    stopped = true;
    wake();
    if (thread != null) {
      Uninterruptible.awaitEnd(thread);
    }
    wakeUp.close();
  }

  @Override
  public void run() {
    while (!stopped) {
      workers.closeRetired();
      watchdog.lookIfDue();
      long pause = BackgroundProgress.LONGEST_SLEEP_NANOS;
      for (Worker worker : workers.all()) {
        pause = Math.min(pause, worker.background.serve(wakeUp));
      }
      if (pause > 0) {
        wakeUp.await(pause);
      } else {
        Thread.onSpinWait();
      }
    }
  }
}
