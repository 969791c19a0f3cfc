package org.jbtl.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the process holds once its garbage is gone. */
record Footprint(long descriptors, long mappings, long heapKib, long residentKib) {
  /** The pool keeps collected blocks for up to two seconds, in case they are wanted again. */
  private static final long POOL_COOLING_MILLIS = 2200;

  static Footprint now() throws IOException, InterruptedException {
    System.gc();
    Thread.sleep(POOL_COOLING_MILLIS);
    System.gc();
    // Otherwise malloc keeps the most that the program's dead buffers ever took.
    NativeLibrary.getInstance("c").getFunction("malloc_trim").invokeInt(new Object[] {0L});
    Runtime runtime = Runtime.getRuntime();
    long heap = (runtime.totalMemory() - runtime.freeMemory()) >> 10;
    String status = Files.readString(Path.of("/proc/self/status"));
    return new Footprint(
        new File("/proc/self/fd").list().length,
        Files.readAllLines(Path.of("/proc/self/maps")).size(),
        heap,
        Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")));
  }

  /** The allowances cover the JVM's own compiler, threads and malloc, and do not grow with time. */
  void checkFlatSince(Footprint before) {
    assertThat(descriptors).as("descriptors").isLessThanOrEqualTo(before.descriptors + 4);
    assertThat(mappings).as("mappings").isLessThanOrEqualTo(before.mappings + 48);
    assertThat(heapKib).as("heap").isLessThanOrEqualTo(before.heapKib + (4 << 10));
    assertThat(residentKib)
        .as("resident memory")
        .isLessThanOrEqualTo(before.residentKib + (32 << 10));
  }
}
