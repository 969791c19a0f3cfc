package org.jbtl.mpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IoVectorsTest {
  @Test
  void copiesBothWaysAtEveryOffset() {
    checkEveryOffset(MemoryKind.host());
  }

  static void checkEveryOffset(MemoryKind kind) {
    Random random = new Random(2);
    try (Arena arena = Arena.ofConfined()) {
      List<Span> stream = new ArrayList<>();
      for (int length : new int[] {0, 5, 1, 0, 0, 16}) {
        stream.add(Span.of(kind.allocate(length, arena)));
      }
      stream.add(Span.of(new int[2]));
      byte[] model = new byte[30];
      for (int offset = 0; offset <= model.length + 1; offset++) {
        for (int length : new int[] {0, 1, 7, 40}) {
          byte[] data = Bytes.random(random, length);
          int start = Math.min(offset, model.length);
          int fitting = Math.min(length, model.length - start);
          assertThat(IoVectors.scatter(Span.of(data), stream, offset)).isEqualTo(fitting);
          System.arraycopy(data, 0, model, start, fitting);

          byte[] rest = new byte[model.length - start / 2];
          assertThat(IoVectors.gather(stream, start / 2, Span.of(rest))).isEqualTo(rest.length);
          assertThat(rest).isEqualTo(Arrays.copyOfRange(model, start / 2, model.length));
        }
      }
    }
  }

  @Test
  void aFailureSaysHowFarTheCopyGot() {
    Span freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = Span.of(arena.allocate(8));
    }
    List<Span> stream = List.of(Span.of(new byte[5]), freed);
    assertThatExceptionOfType(IoVectors.PartialCopyException.class)
        .isThrownBy(() -> IoVectors.gather(stream, 2, Span.of(new byte[9])))
        .matches(failure -> failure.copied() == 3);
  }
}
