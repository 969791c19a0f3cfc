package org.jbtl.mpool;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;

/** Small helpers for tests that move bytes. */
final class Bytes {
  private Bytes() {}

  static byte[] random(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  static Span fill(Span span, byte[] bytes) {
    Span.copy(Span.of(bytes), 0, span, 0, bytes.length);
    return span;
  }

  static byte[] of(Span span) {
    byte[] bytes = new byte[(int) span.size()];
    Span.copy(span, 0, Span.of(bytes), 0, bytes.length);
    return bytes;
  }

  /** Returns the heap bytes that a run of {@code action} takes once it is warm, rounded down. */
  static long allocatedPerRun(Runnable action) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int runs = 20_000;
    long before = 0;
    for (int i = -runs; i < runs; i++) {
      before = i == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
      action.run();
    }
    return (threads.getCurrentThreadAllocatedBytes() - before) / runs;
  }
}
