package org.jbtl.launch.internal;

import java.util.List;
import org.jbtl.bootstrap.Application;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.bootstrap.Stall;
import org.jbtl.launch.Bootstraps;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/**
 * One user's share of this process's connection to its launcher, which is left when the last share
 * is closed. While a share is open, an uncaught exception in the thread that opened it ends the
 * process: otherwise any non-daemon thread would keep the rank alive, and the job waiting.
 */
public final class ProcessBootstrap implements Bootstrap, Thread.UncaughtExceptionHandler {
  private static @Nullable Bootstrap shared;
  private static int shares;

  private final Bootstrap launcher;
  private final Thread.UncaughtExceptionHandler reporter;
  private volatile boolean closed;

  private ProcessBootstrap(Bootstrap launcher) {
    this.launcher = launcher;
    reporter = Thread.currentThread().getUncaughtExceptionHandler();
  }

  public static synchronized Bootstrap open() {
    if (shared == null) {
      shared = Launchers.connect(System.getenv(), Parameters.load());
    }
    shares++;
    ProcessBootstrap share = new ProcessBootstrap(shared);
    UncaughtExceptions.install(share.rank(), share.size());
    if (share.size() > 1) {
      Thread.currentThread().setUncaughtExceptionHandler(share);
    }
    return share;
  }

  @Override
  public int rank() {
    return launcher.rank();
  }

  @Override
  public int size() {
    return launcher.size();
  }

  @Override
  public int applicationNumber() {
    return launcher.applicationNumber();
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    if (closed) {
      throw new IllegalStateException("the bootstrap is closed");
    }
    return launcher.allGather(mine);
  }

  @Override
  public int hostOf(int rank) {
    return launcher.hostOf(rank);
  }

  @Override
  public List<byte[]> publish(byte[] mine) {
    return launcher.publish(mine);
  }

  @Override
  public boolean spawn(List<Application> applications) {
    return launcher.spawn(applications);
  }

  @Override
  public boolean detectsDeadlock() {
    return launcher.detectsDeadlock();
  }

  @Override
  public void report(Stall stall) {
    launcher.report(stall);
  }

  /**
   * A process that a spawned rank has started by other means inherits the variable, and is a
   * singleton.
   */
  @Override
  public @Nullable String parentPort() {
    return launcher instanceof Singleton ? null : System.getenv(Bootstraps.PARENT_PORT);
  }

  @Override
  public void abort(int status, String reason) {
    System.out.flush();
    launcher.abort(status, reason);
  }

  @Override
  public void close() {
    synchronized (ProcessBootstrap.class) {
      if (closed) {
        return;
      }
      closed = true;
      if (equals(Thread.currentThread().getUncaughtExceptionHandler())) {
        Thread.currentThread().setUncaughtExceptionHandler(reporter);
      }
      if (--shares == 0) {
        shared = null;
        launcher.close();
      }
    }
  }

  @Override
  @SuppressWarnings("SystemExitOutsideMain") // ending the rank is the purpose
  public void uncaughtException(Thread thread, Throwable failure) {
    reporter.uncaughtException(thread, failure);
    if (!closed) {
      System.exit(1);
    }
  }
}
