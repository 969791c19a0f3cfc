package org.jbtl.launch.internal;

/** Starts the launcher's and the bootstraps' background threads. */
public final class Daemon extends Thread {
  /** Work that ends early if its thread is interrupted. */
  public interface Task {
    void run() throws InterruptedException;
  }

  private final Task task;

  private Daemon(String name, Task task) {
    super(name);
    this.task = task;
  }

  public static Thread start(String name, Task task) {
    Thread thread = new Daemon(name, task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void run() {
    try {
      task.run();
    } catch (InterruptedException e) {
      interrupt();
    }
  }
}
