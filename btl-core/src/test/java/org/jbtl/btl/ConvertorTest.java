package org.jbtl.btl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class ConvertorTest {
  /** A layout, and the offset of each of its bytes worked out the slow way. */
  private record Model(Layout layout, List<Long> offsets) {
    List<Long> repeated(int count, long stride) {
      List<Long> all = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        long shift = i * stride;
        offsets.forEach(offset -> all.add(offset + shift));
      }
      return all;
    }
  }

  @Test
  void randomLayoutsAgreeWithTheModelAtEveryByte() {
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      Model model = generate(random, 3);
      int count = random.nextInt(4);
      long stride = stride(random, model);
      List<Long> offsets = model.repeated(count, stride);
      assertThat(model.layout.size()).as("seed %d", seed).isEqualTo(model.offsets.size());
      if (offsets.isEmpty()) {
        assertThat(new Convertor().prepare(new byte[0], 0, model.layout, count, stride).size())
            .isZero();
        continue;
      }
      assertThat(model.layout.lowerBound()).isEqualTo(Collections.min(model.offsets));
      assertThat(model.layout.upperBound()).isEqualTo(Collections.max(model.offsets) + 1);
      long origin = -Collections.min(offsets);
      byte[] memory = new byte[(int) (Collections.max(offsets) + origin + 1)];
      random.nextBytes(memory);
      byte[] stream = new byte[offsets.size()];
      byte[] scattered = new byte[memory.length];
      for (int i = 0; i < stream.length; i++) {
        int at = (int) (origin + offsets.get(i));
        stream[i] = memory[at];
        scattered[at] = memory[at];
      }

      byte[] packed = new byte[stream.length];
      byte[] unpacked = new byte[memory.length];
      Convertor out = new Convertor().prepare(memory, origin, model.layout, count, stride);
      Convertor in = new Convertor().prepare(unpacked, origin, model.layout, count, stride);
      for (int[] piece : shuffledPieces(random, stream.length)) {
        new Convertor().prepareLike(out.seek(piece[0])).pack(Span.of(packed), piece[0], piece[1]);
        in.seek(piece[0]).unpack(Span.of(stream), piece[0], piece[1]);
        assertThat(in.position()).isEqualTo(piece[0] + piece[1]);
      }
      assertThat(packed).as("seed %d", seed).isEqualTo(stream);
      assertThat(unpacked).as("seed %d", seed).isEqualTo(scattered);
      for (long misplaced : new long[] {origin - 1, origin + 1}) {
        assertThatThrownBy(() -> out.prepare(memory, misplaced, model.layout, count, stride))
            .isInstanceOf(IndexOutOfBoundsException.class);
      }
    }
  }

  @Test
  void adjacentPartsMergeAndHugeLayoutsStaySmall() {
    assertThat(Layout.strided(1L << 40, 8, 8).isContiguous()).isTrue();
    Layout[] parts = {Layout.contiguous(4), Layout.contiguous(4)};
    assertThat(Layout.sequence(new long[] {4, 8}, parts).isContiguous()).isTrue();
    List<Long> visited = new ArrayList<>();
    Layout.strided(1L << 40, 2, 4)
        .forEachRun(
            0, 0, (1L << 41) - 3, 3, (offset, length) -> visited.addAll(List.of(offset, length)));
    assertThat(visited).containsExactly((1L << 42) - 7, 1L, (1L << 42) - 4, 2L);
  }

  @Test
  void impossibleLayoutsAreRefused() {
    assertThatThrownBy(() -> Layout.strided(Long.MAX_VALUE, 2, 4))
        .isInstanceOf(ArithmeticException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> Layout.strided(-1, 2, 4));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              Layout nested = Layout.contiguous(1);
              for (int i = 0; i <= Layout.MAX_DEPTH; i++) {
                nested =
                    Layout.sequence(new long[] {2, 0}, new Layout[] {nested, Layout.contiguous(1)});
              }
            })
        .withMessageContaining("limit of " + Layout.MAX_DEPTH);
  }

  @Test
  void movingPastTheEndChangesNothing() {
    byte[] memory = new byte[16];
    Span source = Span.of(new long[] {-1, -1, -1});
    for (Layout layout : List.of(Layout.contiguous(8), Layout.strided(4, 2, 4))) {
      Convertor convertor = new Convertor().prepare(memory, 0, layout, 1, 0);
      assertThatThrownBy(() -> convertor.unpack(source, 0, 9))
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(convertor.position()).isZero();
      assertThat(memory).containsOnly(0);
    }
  }

  private static Model generate(Random random, int depth) {
    int kind = depth == 0 ? 0 : random.nextInt(5);
    if (kind == 0) {
      int length = random.nextInt(7);
      return new Model(Layout.contiguous(length), new Model(null, List.of(0L)).repeated(length, 1));
    }
    if (kind < 3) {
      Model item = generate(random, depth - 1);
      int count = random.nextInt(5);
      long stride = stride(random, item);
      return new Model(item.layout.repeat(count, stride), item.repeated(count, stride));
    }
    Layout[] parts = new Layout[random.nextInt(4)];
    long[] displacements = new long[parts.length];
    List<Long> offsets = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      Model part = generate(random, depth - 1);
      boolean adjacent = !offsets.isEmpty() && random.nextBoolean();
      long displacement = adjacent ? offsets.getLast() + 1 : random.nextInt(-20, 40);
      parts[i] = part.layout;
      displacements[i] = displacement;
      part.offsets.forEach(offset -> offsets.add(offset + displacement));
    }
    return new Model(Layout.sequence(displacements, parts), offsets);
  }

  /** Favours the strides at which layouts merge. */
  private static long stride(Random random, Model item) {
    return switch (random.nextInt(4)) {
      case 0 -> item.layout.size();
      case 1 -> 2 * item.layout.size();
      default -> random.nextInt(-12, 25);
    };
  }

  private static List<int[]> shuffledPieces(Random random, int length) {
    List<int[]> pieces = new ArrayList<>();
    for (int at = 0; at < length; at += pieces.getLast()[1]) {
      pieces.add(
          new int[] {at, Math.min(length - at, random.nextInt(random.nextBoolean() ? 3 : 40))});
    }
    Collections.shuffle(pieces, random);
    return pieces;
  }
}
