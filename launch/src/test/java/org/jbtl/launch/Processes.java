package org.jbtl.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jbtl.btl.internal.ProcessWatch;

/** Watches processes that are not this JVM's children. */
public final class Processes {
  private Processes() {}

  public static void awaitEnd(long pid) throws InterruptedException {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    try (ProcessWatch watch = new ProcessWatch(pid)) {
      while (watch.isAlive() && System.nanoTime() < deadline) {
        Thread.sleep(10);
      }
      boolean survived = watch.isAlive();
      if (survived) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
      }
      assertThat(survived).as("process %d is still alive", pid).isFalse();
    }
  }
}
