package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jbtl.btl.Registration;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Libc;
import org.junit.jupiter.api.Test;

/** Lengths and totals that overflow an int, or memory if it is not given back. */
class VolumeTest {
  private static final int MIB = 1 << 20;
  private static final long GIB = 1L << 30;

  @Test
  void threeGibibytesArriveIntactByEachMechanism() throws IOException {
    Prerequisites.requireHardware(
        readSize("/proc/meminfo", "MemAvailable") > 4 * GIB, "it needs 4 GiB of free memory");
    long size = 3 * GIB + 5;
    // Pages that are only read take no memory.
    int flags = Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS | Libc.MAP_NORESERVE;
    long address = Libc.mmap(0, size, Libc.PROT_READ | Libc.PROT_WRITE, flags, -1, 0);
    Span source = new Span().wrapAddress(address, size).putLong(size - 8, -1);
    for (long at = 0; at < size - 16; at += MIB / 4 + 1) {
      source.putLong(at, ~at);
    }
    try (Pair keeper = new Pair()) {
      Span target = keeper.pooled(size);
      for (String mechanism : new String[] {"mapped", "cma", "none", "xpmem"}) {
        target.segment().fill((byte) 0x55);
        try (Pair pair = Pair.on(mechanism)) {
          assertThat(pair.finish(pair.start(0, true, source, pair.register(1, target).key()), 0, 1))
              .isNull();
          assertThat(pair.count(0, mechanism + "_bytes") + pair.count(1, mechanism + "_bytes"))
              .isEqualTo(mechanism.equals("none") ? 0 : size);
        }
        assertThat(target.segment().mismatch(source.segment())).as(mechanism).isEqualTo(-1);
      }
    } finally {
      Libc.munmap(address, size);
    }
  }

  @Test
  void eightGibibytesOfDroppedBuffersStayUnderTwoResident() throws Exception {
    assertThat(Long.parseLong(Pair.runAlone(SendAndDrop.class).strip())).isLessThan(2 * GIB);
  }

  /** Both ranks are in this process, so every page that is sent counts twice. */
  static final class SendAndDrop {
    public static void main(String[] args) throws IOException {
      try (Pair pair = new Pair()) {
        Span received = pair.pooled(MIB);
        for (long i = 0; i < 8 * GIB / MIB; i++) {
          Span dropped = Span.of(SharedPool.newBuffer(MIB)).putLong(MIB - 8, i);
          try (Registration registration = pair.register(1, dropped)) {
            pair.finish(pair.start(0, false, received, registration.key()), 1, 0);
          }
          assertThat(received.getLong(MIB - 8)).isEqualTo(i);
        }
      }
      System.out.println(readSize("/proc/self/status", "VmHWM"));
    }
  }

  private static long readSize(String file, String field) throws IOException {
    String text = Files.readString(Path.of(file));
    return 1024 * Long.parseLong(text.replaceFirst("(?s).*" + field + ":\\s*(\\d+).*", "$1"));
  }
}
