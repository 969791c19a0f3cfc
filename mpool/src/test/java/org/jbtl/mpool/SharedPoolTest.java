package org.jbtl.mpool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Pages;
import org.jbtl.mpool.internal.PoolFile;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.Test;

class SharedPoolTest {
  private static final int MIB = 1 << 20;

  @Test
  void threadsGetZeroedBlocksThatNeverOverlap() throws Exception {
    List<Callable<Void>> threads = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      threads.add(() -> churn(random));
    }
    try (ExecutorService pool = Executors.newFixedThreadPool(threads.size())) {
      for (Future<Void> outcome : pool.invokeAll(threads)) {
        outcome.get();
      }
    }
  }

  private static Void churn(Random random) {
    record Block(Arena arena, MemorySegment memory, Span contents) {}
    List<Block> live = new ArrayList<>();
    for (int step = 0; step < 3000 || !live.isEmpty(); step++) {
      if (step < 3000 && (live.isEmpty() || random.nextInt(5) < 3)) {
        int size = 1 + random.nextInt(1 << random.nextInt(16));
        Arena arena = Arena.ofConfined();
        MemorySegment memory =
            random.nextBoolean() ? SharedPool.allocate(size, arena) : SharedPool.allocate(size);
        assertThat(memory.address() % 64).isZero();
        assertThat(memory.toArray(JAVA_BYTE)).isEqualTo(new byte[size]);
        live.add(new Block(arena, memory, Span.of(Bytes.random(random, size))));
        Span.copy(live.getLast().contents, 0, Span.of(memory), 0, size);
      } else {
        Block block = live.remove(random.nextInt(live.size()));
        assertThat(block.memory.toArray(JAVA_BYTE)).isEqualTo(block.contents.array());
        block.arena.close();
      }
    }
    return null;
  }

  @Test
  void tinyBuffersTakeACacheLineEach() {
    List<ByteBuffer> buffers = new ArrayList<>();
    for (int i = 0; i < 6400; i++) {
      buffers.add(SharedPool.newBuffer(8));
    }
    long[] addresses = buffers.stream().mapToLong(buffer -> Span.of(buffer).address()).toArray();
    assertThat(Arrays.stream(addresses).map(at -> at / 64).distinct()).hasSize(6400);
    assertThat(Arrays.stream(addresses).map(Pages::floor).distinct().count()).isLessThan(400);
    assertThat(buffers).allMatch(buffer -> SharedPool.contains(Span.of(buffer)));
  }

  @Test
  void aTypedViewOfASliceKeepsItsMemory() {
    IntBuffer view = SharedPool.newBuffer(MIB).slice(64, 64).asIntBuffer().put(0, 42);
    long block = Span.of(view).address() - 64;
    for (int i = 0; i < 600; i++) { // enough for the pool to collect twice
      assertThat(SharedPool.allocate(MIB).address()).isNotEqualTo(block);
    }
    assertThat(view.get(0)).isEqualTo(42);
  }

  @Test
  void closingTheArenaFreesTheMemoryAndItsPages() throws IOException {
    Arena arena = Arena.ofConfined();
    MemorySegment memory = SharedPool.allocate(64 * MIB, arena).fill((byte) 1);
    long resident = Programs.status("RssShmem");
    arena.close();
    assertThat(Programs.status("RssShmem")).isLessThan(resident - 60 * MIB);
    assertThatIllegalStateException().isThrownBy(() -> memory.get(JAVA_BYTE, 0));
    assertThatIllegalStateException().isThrownBy(() -> SharedPool.allocate(8, arena));
  }

  @Test
  void sizesAtTheEdges() {
    assertThat(SharedPool.newBuffer(0).capacity()).isZero();
    assertThatIllegalArgumentException().isThrownBy(() -> SharedPool.newBuffer(-1));
    assertThatExceptionOfType(OutOfMemoryError.class)
        .isThrownBy(() -> SharedPool.allocate(1L << 60));
    assertThat(SharedPool.contains(Span.of(ByteBuffer.allocateDirect(8)))).isFalse();
  }

  @Test
  void aSecondMappingSeesTheSameBytesAndAWrongTokenIsRefused() throws IOException {
    Span word = Span.of(SharedPool.allocate(8)).putLong(0, 99);
    PoolFile own = PoolFile.open();
    long pid = ProcessHandle.current().pid();
    PoolFile other = PoolFile.mapFrom(pid, own.fd(), own.size(), own.token());
    Raw.getAndAddLong(other.base() + (word.address() - own.base()), 1);
    other.unmap();
    assertThat(word.getLong(0)).isEqualTo(100);
    assertThatIOException().isThrownBy(() -> PoolFile.mapFrom(pid, own.fd(), own.size(), 2));
    assertThatIOException()
        .isThrownBy(() -> PoolFile.mapFrom(pid, own.fd(), 2 * own.size(), own.token()));
  }

  @Test
  void droppedBuffersComeBackEvenWithoutExplicitCollections() throws Exception {
    Programs.java(Dropper.class, "-XX:+DisableExplicitGC");
  }

  static final class Dropper {
    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 3 * 1024; i++) {
        MemorySegment memory = SharedPool.allocate(MIB);
        assertThat(memory.get(JAVA_BYTE, i)).isZero();
        memory.fill((byte) 1);
      }
      assertThat(Programs.status("VmHWM")).isLessThan(1024L * MIB);
      while (Programs.status("RssShmem") > 16 * MIB) { // the parent has the deadline
        assertThat(new byte[8 * MIB]).isNotEmpty(); // brings on ordinary collections
        SharedPool.allocate(8); // a pool that is still in use must shrink too
        Thread.sleep(20);
      }
    }
  }

  @Test
  void withoutAMemfdMemoryIsPrivate() throws Exception {
    assertThat(Programs.java(NoDescriptors.class, "-XX:TieredStopAtLevel=1"))
        .contains("shared=false value=7", "memfd_create failed: ", "(errno 24)");
  }

  static final class NoDescriptors {
    public static void main(String[] args) throws Exception {
      // Nothing can be loaded once the descriptors have run out.
      Span.of(Arena.ofAuto().allocate(8)).putLong(0, Pages.SIZE);
      Class.forName(PoolFile.class.getName());
      Libc.close(Libc.memfd_create("loaded", 0));
      List<Integer> hoard = new ArrayList<>();
      for (int fd; (fd = Libc.open("/dev/null", Libc.O_RDONLY)) >= 0; ) {
        hoard.add(fd);
      }
      PoolFile.open();
      hoard.forEach(Libc::close);
      Span span = Span.of(SharedPool.newBuffer(8)).putLong(0, 7);
      System.out.println("shared=" + SharedPool.contains(span) + " value=" + span.getLong(0));
      System.out.println(SharedPool.unavailabilityCause().orElseThrow());
    }
  }
}
