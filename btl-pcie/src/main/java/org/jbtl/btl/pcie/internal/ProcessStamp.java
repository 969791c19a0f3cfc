package org.jbtl.btl.pcie.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.jbtl.mpool.internal.Entropy;

/** Identifies processes well enough to tell, much later, whether one of them still exists. */
final class ProcessStamp {
  /** The start time of a process that has ended. */
  static final long ENDED = -1;

  private static final int START_TIME_AFTER_NAME = 19;

  private ProcessStamp() {}

  /**
   * Returns a number that processes share only if they can see each other in {@code /proc} and give
   * the same {@code context}.
   */
  static long place(String context) {
    try {
      String place =
          read("/proc/sys/kernel/random/boot_id")
              + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
              + System.getProperty("user.name")
              + context;
      CRC32 sum = new CRC32();
      sum.update(place.getBytes(ISO_8859_1));
      return (long) place.hashCode() << 32 | sum.getValue();
    } catch (IOException e) {
      return new Entropy().nextLong();
    }
  }

  /** Returns when a process started, in ticks since boot, or {@link #ENDED}. */
  static long startTime(long pid) {
    try {
      String stat = read("/proc/" + pid + "/stat");
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      boolean ended = fields[0].equals("Z") || fields[0].equals("X");
      return ended ? ENDED : Long.parseLong(fields[START_TIME_AFTER_NAME]);
    } catch (IOException e) {
      return ENDED;
    }
  }

  private static String read(String file) throws IOException {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readNBytes(4096), ISO_8859_1);
    }
  }
}
