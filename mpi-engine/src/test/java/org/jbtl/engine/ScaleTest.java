package org.jbtl.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a rank pays as its job grows. {@code -Djbtl.ranks=256,1024,4096} gives the sizes. */
class ScaleTest {
  private static final int RANKS_PER_HOST = 16;
  private static final DataType INT = DataType.of(Element.INT);

  /**
   * The most that any rank has sent in each step, has looked up and has connected; and the mean
   * heap.
   */
  private record Cost(
      int size,
      Map<String, Long> messages,
      Map<String, Long> bytes,
      long lookUpsInInit,
      long lookUps,
      long connections,
      long heap) {}

  @Test
  @Timeout(1800)
  void eachFourfoldGrowthAddsAConstant() throws Exception {
    Cost smaller = null;
    for (String size : System.getProperty("jbtl.ranks", "64,256").split(",", -1)) {
      Cost cost = measure(Integer.parseInt(size));
      System.out.println(cost);
      if (smaller != null) {
        assertLogarithmic(smaller, cost);
      }
      smaller = cost;
    }
  }

  private static void assertLogarithmic(Cost smaller, Cost larger) {
    assertThat(larger.size).isEqualTo(4 * smaller.size);
    larger.messages.forEach(
        (step, count) -> {
          // A split tells each rank every rank's choice, in a few rounds of growing messages.
          boolean gathers = step.equals("split");
          assertThat(count - smaller.messages.get(step))
              .as(step)
              .isLessThanOrEqualTo(gathers ? 24 : 12);
          assertThat(larger.bytes.get(step))
              .as(step)
              .isLessThanOrEqualTo(
                  gathers ? 32L * larger.size + 2048 : smaller.bytes.get(step) + 1024);
        });
    assertThat(larger.lookUpsInInit).isEqualTo(smaller.lookUpsInInit);
    assertThat(larger.connections - smaller.connections).isLessThanOrEqualTo(20);
    assertThat(larger.lookUps - smaller.lookUps).isLessThanOrEqualTo(60);
    assertThat(larger.heap).isLessThan(smaller.heap * 3 / 2);
  }

  private static Cost measure(int size) throws Exception {
    MemoryJob job = new MemoryJob(size, RANKS_PER_HOST);
    Map<String, Long> messages = new ConcurrentSkipListMap<>();
    Map<String, Long> bytes = new ConcurrentSkipListMap<>();
    AtomicLong inInit = new AtomicLong();
    AtomicLong heap = new AtomicLong(-usedHeap());
    job.run(
        (engine, rank) -> {
          inInit.accumulateAndGet(rank.lookUps.get(), Math::max);
          BiConsumer<String, Runnable> step =
              (name, work) -> {
                job.meet();
                long sent = rank.messages.get();
                long sentBytes = rank.bytes.get();
                work.run();
                messages.merge(name, rank.messages.get() - sent, Math::max);
                bytes.merge(name, rank.bytes.get() - sentBytes, Math::max);
              };
          Communicator world = engine.world();
          int[] memory = {-1};
          int next = (rank.rank() + 1) % size;
          List<Window> windows = new ArrayList<>();
          step.accept("dup", () -> world.duplicate(null));
          step.accept(
              "split",
              () -> assertThat(world.split(rank.rank() % 2, 0).rank()).isEqualTo(rank.rank() / 2));
          step.accept(
              "window",
              () -> windows.add(Window.create(world, Window.Flavor.GIVEN, memory, 4, 4, null)));
          Window window = windows.getFirst();
          step.accept(
              "lockAll and a put",
              () -> {
                window.lockAll(0);
                window.put(new int[] {next}, 0, 1, INT, next, 0, 1, INT, null);
                window.unlockAll();
              });
          job.meet();
          assertThat(memory).containsExactly(rank.rank());
          if (rank.rank() == 0) {
            heap.addAndGet(usedHeap());
          }
          step.accept("Finalize", engine::finish);
        });
    return new Cost(
        size,
        messages,
        bytes,
        inInit.get(),
        job.ranks.stream().mapToLong(rank -> rank.lookUps.get()).max().orElseThrow(),
        job.ranks.stream().mapToLong(rank -> rank.connections.get()).max().orElseThrow(),
        heap.get() / size);
  }

  private static long usedHeap() {
    System.gc();
    // Current usage would count the allocation buffers that threads have taken since.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
