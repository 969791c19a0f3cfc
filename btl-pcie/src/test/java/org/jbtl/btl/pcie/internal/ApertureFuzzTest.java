package org.jbtl.btl.pcie.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded damage to everything in a window that a module parses. */
class ApertureFuzzTest {
  private static final int SIZE = 128 << 10;
  private static final long[] EDGES = {
    0, 1, -1, 63, 4096, SIZE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE
  };

  private final Random random = new Random(5);
  private final Arena arena = Arena.ofConfined();
  private Path file;
  private Parameters values;
  private MemorySegment window;
  private WindowLayout division;

  @BeforeEach
  void makeWindow(@TempDir Path directory) throws IOException, UnavailableException {
    file = directory.resolve("window");
    values = Rig.window(file, SIZE).with("btl_pcie_takeover_wait", "0");
    window = Rig.map(file, arena);
    try (Window mapped = Window.map(file.toString(), WindowFile.SYSFS)) {
      division = WindowLayout.of(mapped, 2, AreaLayout.wantedBy(values));
    }
  }

  @AfterEach
  void unmap() {
    arena.close();
  }

  @Test
  void aDamagedLeaseTableIsTakenOver() throws Exception {
    byte[] crashed;
    try (Rig rig = Rig.onAperture(2, values)) {
      rig.checkMessages();
      crashed = Files.readAllBytes(file);
    }
    List<Job> jobs = Rig.jobs(2, values);
    for (int trial = 0; trial < 100; trial++) {
      window.copyFrom(MemorySegment.ofArray(crashed));
      window.set(JAVA_LONG, 64 + 40, 0); // the start times: its processes are gone
      window.set(JAVA_LONG, 128 + 40, 0);
      damage(0, Lease.bytes(2), 3);
      try (Rig rig = new Rig(jobs, ApertureDriver::open)) {
        rig.checkMessages();
      }
    }
  }

  @Test
  void aDamagedGrantWritesNothingOutsideItsOwnersHeap() throws Exception {
    List<Job> jobs = Rig.jobs(2, values);
    int refused = 0;
    for (int trial = 0; trial < 150; trial++) {
      try (Arena blocks = Arena.ofConfined();
          Rig rig = new Rig(jobs, ApertureDriver::open)) {
        MemorySegment target = rig.module(1).allocateMemory(1000, blocks);
        RemoteKey key = rig.module(1).register(Span.of(target), Access.WRITE).key();
        damage(division.area(0, 1) + AreaLayout.GRANT_TABLE, 32, 1);
        byte[] before = Rig.bytes(window.asSlice(division.heap(0), division.heapBytes()));
        Rig.Outcomes done = new Rig.Outcomes();
        rig.endpoint(0, 1).put(Span.of(Rig.random(900, trial)), key, 100, done);
        rig.await(() -> done.count == 1);

        assertThat(done.failures).allMatch(failure -> failure.reason() == Reason.PROTOCOL);
        assertThat(Rig.bytes(window.asSlice(division.heap(0), before.length))).isEqualTo(before);
        refused += done.failures.size();
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void aDamagedEntryIsDeliveredOrFailsTheLink() throws Exception {
    List<Job> jobs = Rig.jobs(2, values);
    int refused = 0;
    for (int trial = 0; trial < 150; trial++) {
      try (Rig rig = new Rig(jobs, ApertureDriver::open)) {
        for (int i = 0; i < 3; i++) {
          rig.endpoint(0, 1).sendInline(Rig.TAG, Span.of(new byte[random.nextInt(120)]));
        }
        damage(division.area(1, 0) + AreaLayout.FIFO + 64L * random.nextInt(3), 16, 1);
        PcieEndpoint receiver = (PcieEndpoint) rig.endpoint(1, 0);
        rig.module(1).progress();
        receiver.tick(System.nanoTime());

        if (receiver.failure() != null) {
          assertThat(receiver.failure()).hasMessageContaining("rank 0 on host0 over pcie");
          refused++;
        } else {
          assertThat(rig.received(1)).hasSize(3);
        }
      }
    }
    assertThat(refused).isBetween(30, 149);
  }

  @Test
  void aDamagedAddressIsDeclined() throws Exception {
    List<Job> jobs = Rig.jobs(2, values);
    try (BtlModule module = new PcieComponent().open(jobs.getFirst()).getFirst();
        BtlModule peer = new PcieComponent().open(jobs.getLast()).getFirst()) {
      byte[] good = peer.address();
      for (int trial = 0; trial < 2000; trial++) {
        byte[] bad = Arrays.copyOf(good, random.nextBoolean() ? good.length : random.nextInt(200));
        if (bad.length > 0) {
          bad[random.nextInt(bad.length)] ^= (byte) (1 + random.nextInt(255));
        }
        assertThat(add(module, bad)).as("trial %d", trial).isNull();
      }
      assertThat(add(module, good)).isNotNull();
    }
  }

  private static Endpoint add(BtlModule module, byte[] address) {
    try {
      return module.addPeer(Rig.elsewhere(1), address);
    } catch (UnavailableException declined) {
      return null;
    }
  }

  private void damage(long offset, long length, int words) {
    for (int i = 0; i < words; i++) {
      long at = offset + Long.BYTES * random.nextLong(length / Long.BYTES);
      long word =
          switch (random.nextInt(3)) {
            case 0 -> random.nextLong();
            case 1 -> EDGES[random.nextInt(EDGES.length)];
            default -> window.get(JAVA_LONG, at) ^ (1L << random.nextInt(64));
          };
      window.set(JAVA_LONG, at, word);
    }
  }
}
