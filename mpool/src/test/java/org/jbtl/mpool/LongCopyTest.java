package org.jbtl.mpool;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.jbtl.mpool.internal.Memmove;
import org.junit.jupiter.api.Test;

/** Copies that the C library makes. Linking it is for good, so each check has a process. */
class LongCopyTest {
  private static final int LENGTH = 2 * Memmove.LEAST_BYTES;
  private static final String LINKED = "org.jbtl.mpool.internal.Memmove$Handles ";

  static final class EveryKind {
    public static void main(String[] args) {
      Memmove.link();
      Random random = new Random(1);
      for (Object from : SpanTest.everyKind()) {
        Span span = Span.of(from);
        SpanTest.checkCopies(random, span, span);
        for (Object to : SpanTest.everyKind()) {
          SpanTest.checkCopies(random, span, Span.of(to));
        }
      }
    }
  }

  static final class Garbage {
    public static void main(String[] args) {
      Memmove.link();
      Span there = Span.of(Arena.ofAuto().allocate(2 * LENGTH));
      Span[] arrays = {
        Span.of(new byte[2 * LENGTH]), Span.of(new int[LENGTH]), Span.of(new double[LENGTH])
      };
      Runnable copies =
          () -> {
            Span.copy(there, 0, there, LENGTH, LENGTH);
            for (Span array : arrays) {
              Span.copy(array, Long.BYTES, there, 0, LENGTH);
              Span.copy(there, 0, array, Long.BYTES, LENGTH);
            }
          };
      assertThat(Bytes.allocatedPerRun(copies)).isZero();

      WeakReference<int[]> dropped = copiedFrom(new int[LENGTH], there);
      System.gc();
      assertThat(dropped.get()).isNull();
    }

    private static WeakReference<int[]> copiedFrom(int[] array, Span to) {
      Span.copy(Span.of(array), 0, to, 0, LENGTH);
      return new WeakReference<>(array);
    }
  }

  static final class VanishedPages {
    public static void main(String[] args) throws IOException {
      Memmove.link();
      Path file = Files.createTempFile("jbtl-test", ".pages");
      try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
        Files.delete(file);
        long address =
            channel.map(FileChannel.MapMode.READ_WRITE, 0, LENGTH, Arena.global()).address();
        Span gone = Span.of(new Span().wrapAttachment(address, LENGTH));
        channel.truncate(0);
        for (Object memory : new Object[] {new int[LENGTH], Arena.ofAuto().allocate(LENGTH)}) {
          Span own = Span.of(memory);
          assertFaults(() -> Span.copy(gone, 0, own, 0, LENGTH));
          assertFaults(() -> Span.copy(own, 0, gone, 0, LENGTH));
        }
      }
    }

    private static void assertFaults(Runnable copy) {
      assertThatThrownBy(copy::run).isInstanceOf(InternalError.class);
    }
  }

  static final class Forgone {
    public static void main(String[] args) {
      Memmove.link();
      assertThat(Memmove.suits(LENGTH)).isTrue();
      Memmove.forgo();
      assertThat(Memmove.suits(LENGTH)).isFalse();
      Memmove.link();
      assertThat(Memmove.suits(LENGTH)).isFalse();
    }
  }

  static final class Volume {
    public static void main(String[] args) throws InterruptedException {
      Span mebibyte = Span.of(Arena.ofAuto().allocate(1 << 20));
      for (int i = 0; i < Integer.getInteger("mebibytes"); i++) {
        Span.copy(mebibyte, 0, mebibyte, 0, mebibyte.size());
      }
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("jbtl")) {
          thread.join();
        }
      }
    }
  }

  @Test
  void theyJoinAnyRangesOfAnyTwoKinds() throws Exception {
    assertThat(Programs.java(EveryKind.class, "-XX:TieredStopAtLevel=1")).isEmpty();
  }

  @Test
  void theyMakeNoGarbageAndKeepNoArrayAlive() throws Exception {
    assertThat(Programs.java(Garbage.class, "-XX:TieredStopAtLevel=1")).isEmpty();
  }

  @Test
  void aVanishedPageOfAnAttachmentIsAnErrorAndNoCrash() throws Exception {
    assertThat(Programs.java(VanishedPages.class, "-Xint", "-XX:-CreateCoredumpOnCrash")).isEmpty();
  }

  @Test
  void aTransportCanRuleThemOutForGood() throws Exception {
    assertThat(Programs.java(Forgone.class, "-XX:TieredStopAtLevel=1")).isEmpty();
  }

  @Test
  void onlyAProgramThatCopiesMuchLinksThem() throws Exception {
    assertThat(Programs.java(Volume.class, "-verbose:class", "-Dmebibytes=200"))
        .doesNotContain(LINKED);
    assertThat(Programs.java(Volume.class, "-verbose:class", "-Dmebibytes=300")).contains(LINKED);
  }
}
