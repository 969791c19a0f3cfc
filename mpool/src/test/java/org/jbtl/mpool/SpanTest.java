package org.jbtl.mpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SpanTest {
  private static final int SIZE = 40_000;

  private final Random random = new Random(1);

  static List<Object> everyKind() {
    return List.of(
        new byte[SIZE],
        new short[SIZE / 2],
        new char[SIZE / 2],
        new int[SIZE / 4],
        new float[SIZE / 4],
        new long[SIZE / 8],
        new double[SIZE / 8],
        ByteBuffer.allocate(SIZE + 3).slice(3, SIZE),
        ByteBuffer.allocate(SIZE).asIntBuffer(),
        DoubleBuffer.allocate(SIZE / 8 + 1).slice(1, SIZE / 8),
        ByteBuffer.allocateDirect(SIZE).position(5).limit(9),
        ByteBuffer.allocateDirect(SIZE).asDoubleBuffer(),
        MemorySegment.ofArray(new long[SIZE / 8 + 1]).asSlice(3, SIZE),
        Arena.ofAuto().allocate(SIZE),
        SharedPool.newBuffer(SIZE));
  }

  @Test
  void copiesAnyRangeBetweenAnyTwoKinds() {
    for (Object from : everyKind()) {
      for (Object to : everyKind()) {
        checkCopies(random, Span.of(from), Span.of(to));
      }
    }
  }

  @Test
  void copiesOverlappingRanges() {
    for (Object memory : everyKind()) {
      Span span = Span.of(memory);
      checkCopies(random, span, span);
    }
  }

  /** Compares random copies, aligned and not, with the same on byte arrays. */
  @SuppressWarnings("ReferenceEquality")
  static void checkCopies(Random random, Span from, Span to) {
    int size = (int) from.size();
    byte[] source = Bytes.random(random, size);
    byte[] target = from == to ? source : Bytes.random(random, size);
    Bytes.fill(from, source);
    Bytes.fill(to, target);
    for (int round = 0; round < 12; round++) {
      int mask = round % 2 == 0 ? -1 : -8;
      int length = random.nextInt(round < 6 ? 33 : size + 1) & mask;
      int fromOffset = random.nextInt(size - length + 1) & mask;
      int toOffset = random.nextInt(size - length + 1) & mask;
      Span.copy(from, fromOffset, to, toOffset, length);
      System.arraycopy(source, fromOffset, target, toOffset, length);
    }
    assertThat(Bytes.of(to)).as("%s to %s", from, to).isEqualTo(target);
  }

  @Test
  void numbersAreInNativeOrderAtAnyAlignment() {
    ByteBuffer expected = ByteBuffer.allocate(SIZE).order(ByteOrder.nativeOrder());
    expected.put(1, (byte) -7).putInt(3, 0x01020304).putLong(SIZE - 9, 0x1122334455667788L);
    for (Object memory : everyKind()) {
      Span span = Span.of(memory);
      span.putByte(1, (byte) -7).putInt(3, 0x01020304).putLong(SIZE - 9, 0x1122334455667788L);
      assertThat(ByteBuffer.wrap(Bytes.of(span))).isEqualTo(expected);
      assertThat(span.getByte(1)).isEqualTo((byte) -7);
      assertThat(span.getInt(3)).isEqualTo(0x01020304);
      assertThat(span.getLong(SIZE - 9)).isEqualTo(0x1122334455667788L);
    }
  }

  @Test
  void booleansAreOneByteAndAnyNonZeroIsTrue() {
    boolean[] flags = new boolean[3];
    Bytes.fill(Span.of(flags), new byte[] {0, 1, -2});
    assertThat(flags).containsExactly(false, true, true);
    assertThat(Bytes.of(Span.of(flags))).containsExactly(0, 1, 1);
  }

  @Test
  void readOnlyMemoryCanBeReadButNotWritten() {
    ByteBuffer heap = ByteBuffer.wrap(new byte[] {9, 1, 2, 3}).slice(1, 3);
    ByteBuffer direct = ByteBuffer.allocateDirect(3).put(heap.duplicate());
    for (ByteBuffer buffer : List.of(heap, direct)) {
      Span span = Span.of(buffer.asReadOnlyBuffer());
      assertThat(Bytes.of(span)).containsExactly(1, 2, 3);
      assertThat(span.segment().isReadOnly()).isTrue();
      assertThatIllegalArgumentException().isThrownBy(() -> span.putByte(0, (byte) 0));
    }
  }

  @Test
  void rangesOutsideTheViewAreRefusedWithoutOverflow() {
    Span part = new Span().wrap(Span.of(ByteBuffer.allocateDirect(64)), 8, 16);
    assertThatIndexOutOfBoundsException().isThrownBy(() -> part.getLong(9));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> part.getByte(-1));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Span.copy(part, 1, part, 1, Long.MAX_VALUE));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Span.of(new String[1]))
        .withMessageContaining("String[]");
  }

  @Test
  void freedMemoryIsRefused() {
    Span span;
    try (Arena arena = Arena.ofConfined()) {
      span = Span.of(arena.allocate(8).asByteBuffer());
      assertThat(span.isFreed()).isFalse();
    }
    assertThat(span.isFreed()).isTrue();
    assertThatIllegalStateException().isThrownBy(() -> span.getLong(0));
  }

  @Test
  void anAddressKeepsNothingOfTheEarlierView() {
    Span freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = Span.of(arena.allocate(8).asReadOnly());
    }
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocate(8).address();
      for (Span span : new Span[] {freed, Span.of(new long[4])}) {
        assertThat(span.wrapAddress(address, 8).putLong(0, 7).getLong(0)).isEqualTo(7);
        assertThat(span.isNative()).isTrue();
        assertThat(span.isReadOnly() || span.isFreed()).isFalse();
        assertThatIndexOutOfBoundsException().isThrownBy(() -> span.getLong(1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> span.putInt(-1, 0));
      }
    }
  }

  @Test
  void wrappingAndCopyingAllocateNothing() {
    Object[] memories = {
      new byte[64], new double[8], ByteBuffer.allocateDirect(64), Arena.ofAuto().allocate(64)
    };
    Span ring = Span.of(SharedPool.allocate(64));
    Span span = new Span();
    Runnable exchange =
        () -> {
          for (Object memory : memories) {
            Span.copy(span.wrap(memory), 0, ring, 0, 64);
            Span.copy(ring, 0, span, 0, 64);
          }
        };
    assertThat(Bytes.allocatedPerRun(exchange)).isZero();
  }

  @Test
  void aRetainedArenaStaysOpenAndServesAnyThread() throws Exception {
    Arena arena = Arena.ofConfined();
    Span span = Span.of(arena.allocate(8)).retain();
    assertThatIllegalStateException().isThrownBy(arena::close);
    assertThat(CompletableFuture.supplyAsync(() -> span.putLong(0, 7).getLong(0)).get())
        .isEqualTo(7);
    span.release();
    assertThatThrownBy(CompletableFuture.runAsync(span::retain)::get)
        .hasMessageContaining("another thread");
    arena.close();
    assertThatIllegalStateException().isThrownBy(span::retain).withMessageContaining("freed");
  }

  @Test
  void aBufferOfTheOtherOrderIsConvertedAtAnyOffset() {
    LongBuffer swapped = ByteBuffer.allocateDirect(32).order(ByteOrder.BIG_ENDIAN).asLongBuffer();
    long[] numbers = {0x0102030405060708L, -2, 3, Long.MIN_VALUE};
    for (int cut = 0; cut <= 32; cut++) {
      swapped.put(0, new long[4]);
      Span.copy(Span.of(numbers), 0, Span.of(swapped), 0, cut);
      Span.copy(Span.of(numbers), cut, Span.of(swapped), cut, 32 - cut);
      assertThat(swapped).isEqualTo(LongBuffer.wrap(numbers));
      long[] back = new long[4];
      Span.copy(Span.of(swapped), cut, Span.of(back), cut, 32 - cut);
      Span.copy(Span.of(swapped), 0, Span.of(back), 0, cut);
      assertThat(back).isEqualTo(numbers);
    }
  }
}
