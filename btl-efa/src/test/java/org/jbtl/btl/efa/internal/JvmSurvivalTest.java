package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.mpool.internal.Libc;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JvmSurvivalTest {
  private static final int KILLED_BY_TERM = 143;

  @ParameterizedTest
  @CsvSource({"RXM_1, SHM_1", "TCP_2, SHM_2"})
  void theJvmKeepsItsSignals(Provider network, Provider sharedMemory) throws Exception {
    network.parameters(); // skips if it is not installed
    try (LocalJob job = ChildJvm.start(Program.class, network.name(), sharedMemory.name())) {
      int status = job.await(Duration.ofMinutes(2));
      assertThat(job.output())
          .containsSubsequence(network + " is sound", sharedMemory + " is sound", "the hook ran");
      assertThat(status).isEqualTo(KILLED_BY_TERM);
      String prefix = job.process(0).pid() + ":";
      assertThat(new File("/dev/shm").list()).noneMatch(name -> name.startsWith(prefix));
    }
  }

  /** Opens each provider, does what needs signals, and ends by SIGTERM with all still open. */
  static final class Program {
    private Program() {}

    public static void main(String[] providers) throws Exception {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
      List<Long> before = handlers();
      for (String provider : providers) {
        Pair pair = new Pair(Provider.valueOf(provider));
        assertThat(handlers()).isEqualTo(before);
        int[][] arrays = {null, {1}};
        int caught = 0;
        for (int i = 1; i <= 300_000; i++) {
          caught += lengthOrZero(arrays[Math.min(1, i % 10_000)]) == 0 ? 1 : 0;
        }
        assertThat(caught).isEqualTo(30);
        assertThat(depth(0)).isPositive();
        assertThat(new ProcessBuilder("sh", "-c", "exit 7").start().waitFor()).isEqualTo(7);
        // Only now do the two connect, which shm cannot if a SIGSEGV has unlinked its names.
        pair.assertWorks();
        System.out.println(provider + " is sound");
      }
      new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid()).start();
      Thread.sleep(Duration.ofMinutes(1));
    }

    private static int lengthOrZero(int[] array) {
      try {
        return array.length;
      } catch (NullPointerException expected) {
        return 0;
      }
    }

    @SuppressWarnings("InfiniteRecursion") // overflowing the stack is the point
    private static int depth(int reached) {
      try {
        return depth(reached + 1);
      } catch (StackOverflowError expected) {
        return reached;
      }
    }

    private static List<Long> handlers() {
      List<Long> handlers = new ArrayList<>();
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment action = arena.allocate(256, 16);
        // The JDK itself sets SIGCHLD when it first starts a process, and glibc owns those past 31.
        for (int signal = 1; signal < 32; signal++) {
          Libc.sigaction(signal, 0, action.address());
          handlers.add(signal == 17 ? 0 : action.get(ValueLayout.JAVA_LONG, 0));
        }
      }
      return handlers;
    }
  }
}
