package org.jbtl.btl.testkit;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A rank that is a thread of the test's JVM. */
final class ThreadWorker implements Worker {
  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final int FRAMES = 8;

  private final BlockingQueue<ControlMessage> inbox = new LinkedBlockingQueue<>();
  private final Thread thread;

  ThreadWorker(int rank, Listener listener) {
    Control control = new Control(inbox, line -> listener.hear(this, line));
    thread = Thread.ofPlatform().daemon().name("rank-" + rank).start(() -> RankMain.serve(control));
  }

  @Override
  public void tell(ControlMessage line) {
    inbox.add(line);
  }

  @Override
  public String evidence() {
    StringBuilder text = new StringBuilder();
    StackTraceElement[] frames = thread.getStackTrace();
    for (int i = 0; i < Math.min(FRAMES, frames.length); i++) {
      text.append("    at ").append(frames[i]).append('\n');
    }
    return text.toString();
  }

  @Override
  public void stop() {
    try {
      if (!thread.join(GRACE)) {
        thread.interrupt();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
