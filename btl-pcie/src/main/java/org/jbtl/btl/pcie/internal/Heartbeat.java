package org.jbtl.btl.pcie.internal;

import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Shows peers, and jobs that want the hardware, that this process runs. It has a thread of its own
 * so that a rank which computes for hours, and never calls {@code progress}, is not taken for dead.
 */
final class Heartbeat implements Runnable {
  private static final long PERIOD_NANOS = 100_000_000;

  /** A longer gap means that this process was stopped, which is not held against its peers. */
  private static final long LONGEST_GAP_NANOS = 5 * PERIOD_NANOS;

  private final Driver driver;
  private final List<Channel> channels = new CopyOnWriteArrayList<>();
  private final Thread thread = new Thread(null, this, "jbtl-pcie-heartbeat", 0, false);
  private boolean stopped;
  private volatile @Nullable String trouble;

  Heartbeat(Driver driver) {
    this.driver = driver;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void add(Channel channel) {
    channels.add(channel);
  }

  /** Returns why the hardware must not be written any more, or null. */
  @Nullable String trouble() {
    return trouble;
  }

  /** Ends the beats. When this returns, the thread will not touch the hardware again. */
  synchronized void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  @Override
  public void run() {
    long last = System.nanoTime();
    long elapsed = 0;
    for (long count = 1; beat(count, Math.min(elapsed, LONGEST_GAP_NANOS)); count++) {
      LockSupport.parkNanos(PERIOD_NANOS);
      elapsed = System.nanoTime() - last;
      last += elapsed;
    }
  }

  private synchronized boolean beat(long count, long elapsedNanos) {
    if (stopped) {
      return false;
    }
    trouble = driver.renew();
    if (trouble != null) {
      return false;
    }
    for (int i = 0; i < channels.size(); i++) {
      channels.get(i).beat(count, elapsedNanos);
    }
    VarHandle.fullFence();
    return true;
  }
}
