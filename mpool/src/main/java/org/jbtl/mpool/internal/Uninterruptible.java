package org.jbtl.mpool.internal;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A daemon thread that ignores interrupts. The JDK closes a channel for good when a thread that is
 * blocked in it is interrupted, so such calls are made here and not on a program's thread.
 */
public final class Uninterruptible extends Thread {
  /** Work that may block in a channel. */
  public interface Call<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private static final class Outcome<T extends @Nullable Object> implements Runnable {
    private final Call<T> call;
    private final List<T> result = new ArrayList<>(1);
    private @Nullable Throwable failure;

    Outcome(Call<T> call) {
      this.call = call;
    }

    @Override
    public void run() {
      try {
        result.add(call.run());
      } catch (IOException | RuntimeException | Error e) {
        failure = e;
      }
    }

    T get() throws IOException {
      if (failure instanceof IOException e) {
        throw e;
      }
      if (failure instanceof RuntimeException e) {
        throw e;
      }
      if (failure instanceof Error e) {
        throw e;
      }
      return result.getFirst();
    }
  }

  private Uninterruptible(String name, Runnable task) {
    super(null, task, name, 0, false);
    setDaemon(true);
  }

  public static Thread start(String name, Runnable task) {
    Thread thread = new Uninterruptible(name, task);
    thread.start();
    return thread;
  }

  /** Runs {@code call} on a thread of its own and waits for it, keeping the caller's interrupt. */
  public static <T extends @Nullable Object> T call(Call<T> call) throws IOException {
    Outcome<T> outcome = new Outcome<>(call);
    awaitEnd(start("jbtl-io", outcome));
    return outcome.get();
  }

  /** Joins a thread, keeping the caller's interrupt. */
  public static void awaitEnd(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    restore(interrupted);
  }

  /** Sleeps for all of {@code nanos}, keeping the caller's interrupt. */
  public static void pause(long nanos) {
    boolean interrupted = false;
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(left);
    }
    restore(interrupted);
  }

  /** Sets the calling thread's interrupt flag again, if a wait has cleared it. */
  public static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Maps part of a file for reading and writing, and returns the address. */
  public static long map(FileChannel file, long offset, long length, Arena shared)
      throws IOException {
    return call(
        new Call<Long>() { // a lambda would lengthen every rank's start
          @Override
          public Long run() throws IOException {
            return file.map(FileChannel.MapMode.READ_WRITE, offset, length, shared).address();
          }
        });
  }

  @Override
  public void interrupt() {}
}
