package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApertureDriverTest {
  private static final int SIZE = 4 << 20;

  private Path file;
  private Parameters values;

  @BeforeEach
  void makeWindow(@TempDir Path directory) throws IOException {
    file = directory.toRealPath().resolve("window");
    values = Rig.window(file, SIZE);
  }

  @Test
  void nothingIsTouchedUnlessItIsNamed() throws Exception {
    PcieComponent component = new PcieComponent();
    assertThatThrownBy(() -> component.probe(Parameters.defaults()))
        .hasMessageContaining("no device is named");
    assertThatThrownBy(
            () -> component.probe(Parameters.defaults().with("btl_pcie_driver", "aperture")))
        .hasMessageContaining("set btl_pcie_aperture");
    assertThatThrownBy(() -> component.probe(values.with("btl_pcie_driver", "axon")))
        .hasMessageContaining("set btl_pcie_local_resources");

    assertThat(component.probe(values)).singleElement().asString().contains("an ordinary file");
    assertThat(Files.readAllBytes(file)).isEqualTo(new byte[SIZE]);
  }

  @Test
  void aWindowThatIsTooSmallIsRefusedWithTheSizeThatWorks() throws Exception {
    for (int size : new int[] {0, 100, 90_111}) {
      Parameters small = Rig.window(file, size);
      assertThatThrownBy(() -> Rig.onAperture(3, small))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("it has " + size + " bytes, and 3 ranks need at least 90112");
      assertThat(Files.readAllBytes(file)).isEqualTo(new byte[size]);
    }
    try (Rig rig = Rig.onAperture(3, Rig.window(file, 90_112))) {
      rig.checkMessages();
    }
  }

  @Test
  void manyRanksDivideTheWindowWithoutOverlap() throws Exception {
    try (Rig rig = Rig.onAperture(7, values);
        Arena arena = Arena.ofConfined()) {
      List<MemorySegment> blocks = new ArrayList<>();
      for (int rank = 0; rank < 7; rank++) {
        blocks.add(
            rig.drivers
                .get(rank)
                .allocate(heapBytes(rig.drivers.get(rank)), arena)
                .fill((byte) rank));
      }
      for (int round = 0; round < 5; round++) {
        rig.checkMessages();
      }
      for (int rank = 0; rank < 7; rank++) {
        byte[] expected = Rig.bytes(arena.allocate(blocks.get(rank).byteSize()).fill((byte) rank));
        assertThat(Rig.bytes(blocks.get(rank))).hasSizeGreaterThan(SIZE / 15).isEqualTo(expected);
      }
    }
  }

  @Test
  void ranksWithDifferentLayoutsDoNotConnect() throws Exception {
    try (Rig rig = Rig.onAperture(2, values);
        Rig other =
            Rig.onAperture(
                2,
                Rig.window(file.resolveSibling("other"), SIZE)
                    .with("btl_pcie_fifo_entries", "100"))) {
      rig.module(0).removePeer(rig.endpoint(0, 1));
      assertThatThrownBy(() -> rig.module(0).addPeer(Rig.elsewhere(1), other.module(1).address()))
          .hasMessageContainingAll("256 FIFO entries", "64 FIFO entries", "layout version 2");
    }
  }

  @Test
  void aPutIntoTheWindowNeedsNoTargetAndOthersAreStaged() throws Exception {
    byte[] data = Rig.random(300_000, 3);
    Rig.Outcomes done = new Rig.Outcomes();
    try (Arena arena = Arena.ofConfined();
        Rig rig = Rig.onAperture(2, values)) {
      Endpoint endpoint = rig.endpoint(0, 1);
      MemorySegment inside = rig.module(1).allocateMemory(data.length, arena);
      MemorySegment outside = rig.module(1).allocateMemory(SIZE, arena).asSlice(0, data.length);
      assertThat(rig.endpoint(1, 0).rmaThreshold(Span.of(inside))).isLessThan(data.length);
      assertThat(rig.endpoint(1, 0).rmaThreshold(Span.of(outside))).isEqualTo(Long.MAX_VALUE);

      endpoint.put(Span.of(data), register(rig.module(1), inside), 0, done);
      assertThat(Rig.bytes(inside)).isEqualTo(data);
      assertThat(endpoint.counters().get("messages_sent")).isZero();

      endpoint.put(Span.of(data), register(rig.module(1), outside), 0, done);
      rig.await(() -> done.count == 2);
      assertThat(done.failures).isEmpty();
      assertThat(Rig.bytes(outside)).isEqualTo(data);
      assertThat(endpoint.counters().get("native_put")).isOne();
    }
  }

  @Test
  void registrationsBeyondTheGrantTableAreStaged() throws Exception {
    Rig.Outcomes done = new Rig.Outcomes();
    try (Arena arena = Arena.ofConfined();
        Rig rig = Rig.onAperture(2, values)) {
      byte[] data = Rig.random(AreaLayout.GRANTS + 5, 4);
      MemorySegment target = rig.module(1).allocateMemory(data.length, arena);
      for (int i = 0; i < data.length; i++) {
        RemoteKey key = register(rig.module(1), target.asSlice(i, 1));
        rig.endpoint(0, 1).put(Span.of(new byte[] {data[i]}), key, 0, done);
      }
      rig.await(() -> done.count == data.length);
      assertThat(Rig.bytes(target)).isEqualTo(data);
      assertThat(rig.endpoint(0, 1).counters().get("native_put")).isEqualTo(AreaLayout.GRANTS);
    }
  }

  @Test
  void freedBlocksAreJoinedAndZeroed() throws Exception {
    Random random = new Random(11);
    try (Rig rig = Rig.onAperture(2, values)) {
      Driver driver = rig.drivers.getFirst();
      long whole = heapBytes(driver);
      List<Arena> arenas = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        arenas.add(Arena.ofConfined());
        driver.allocate(1 + random.nextInt(5000), arenas.getLast()).fill((byte) 1);
      }
      Collections.shuffle(arenas, random);
      arenas.forEach(Arena::close);
      assertThatThrownBy(() -> driver.allocate(8, arenas.getFirst()))
          .isInstanceOf(IllegalStateException.class);
      try (Arena arena = Arena.ofConfined()) {
        assertThat(Rig.bytes(driver.allocate(whole, arena))).isEqualTo(new byte[(int) whole]);
      }
    }
  }

  @Test
  void theWindowIsUnmappedWhenTheModuleAndItsMemoryAreGone() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment kept;
      try (Rig rig = Rig.onAperture(2, values)) {
        kept = rig.module(0).allocateMemory(8, arena).fill((byte) 3);
      }
      assertThat(Rig.bytes(kept)).containsOnly(3);
      assertThat(Files.readString(Path.of("/proc/self/maps"))).containsOnlyOnce(file.toString());
    }
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(file.toString());
  }

  private static RemoteKey register(BtlModule module, MemorySegment memory) {
    return module.register(Span.of(memory), Access.READ_WRITE).key();
  }

  private static long heapBytes(Driver driver) {
    long size = 0;
    for (long step = SIZE; step > 0; step /= 2) {
      try (Arena arena = Arena.ofConfined()) {
        size += driver.allocate(size + step, arena) == null ? 0 : step;
      }
    }
    return size;
  }
}
