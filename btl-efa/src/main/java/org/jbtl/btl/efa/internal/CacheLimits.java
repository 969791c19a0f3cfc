package org.jbtl.btl.efa.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jbtl.btl.efa.internal.fabric.Device;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.RegistrationCache.Limits;

/** Sizes a device's registration cache, leaving a tenth of the device for everything else. */
final class CacheLimits {
  private static final int MOST_ENTRIES = 1 << 24;
  private static final String LOCKED_MEMORY = "Max locked memory";

  private CacheLimits() {}

  static Limits of(Device device, Parameters values) {
    long capacity = device.registrationLimit();
    int hard =
        capacity == 0 ? Limits.DEFAULT.hard() : Math.clamp(nineTenths(capacity), 1, MOST_ENTRIES);
    int count = values.get(EfaParameters.MR_MAX_CACHED_COUNT);
    if (count == 0) {
      count = capacity == 0 ? Limits.DEFAULT.soft() : hard;
    }
    long bytes = values.get(EfaParameters.MR_MAX_CACHED_SIZE);
    if (bytes == 0) {
      long lockable = device.pinsMemory() ? lockableBytes() : 0;
      bytes = lockable == 0 ? Limits.DEFAULT.bytes() : nineTenths(lockable);
    }
    int idle = values.get(EfaParameters.MR_CACHE_ENABLE) ? count : 0;
    return new Limits(count, Math.max(hard, count), idle, bytes);
  }

  private static long nineTenths(long whole) {
    return whole - whole / 10;
  }

  /** Returns the limit on locked memory, or zero if there is none to be found. */
  private static long lockableBytes() {
    try {
      for (String line : Files.readAllLines(Path.of("/proc/self/limits"))) {
        if (line.startsWith(LOCKED_MEMORY)) {
          return Long.parseLong(line.substring(LOCKED_MEMORY.length()).strip().split(" ", 2)[0]);
        }
      }
      return 0;
    } catch (IOException | NumberFormatException unlimited) {
      return 0;
    }
  }
}
