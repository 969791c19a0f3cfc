package org.jbtl.mpool.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Supplier;
import org.jbtl.mpool.internal.BufferViews.View;
import org.junit.jupiter.api.Test;

class BufferViewsTest {
  @Test
  void anAnswerOutlastsACollectionAndCoversTheWholeCapacity() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(32).position(8).limit(16);
    View view = BufferViews.of(buffer);
    System.gc();

    assertThat(BufferViews.of(buffer)).isSameAs(view);
    assertThat(view.address()).isEqualTo(MemorySegment.ofBuffer(buffer).address() - 8);
    assertThat(view.segment(buffer).byteSize()).isEqualTo(32);
    assertThat(view.offers(32, true)).isTrue();
    assertThat(view.offers(33, false)).isFalse();
    assertThat(BufferViews.of(buffer.asReadOnlyBuffer()).offers(1, true)).isFalse();
  }

  @Test
  void anAnswerKeepsNeitherBufferNorMemoryAlive() {
    List<Supplier<ByteBuffer>> kinds =
        List.of(
            () -> ByteBuffer.allocateDirect(8),
            () -> ByteBuffer.allocate(8),
            () -> Arena.ofAuto().allocate(8).asByteBuffer());
    for (Supplier<ByteBuffer> kind : kinds) {
      ByteBuffer buffer = kind.get();
      View view = BufferViews.of(buffer);
      WeakReference<Object> scope = new WeakReference<>(view.segment(buffer).scope());
      buffer = null;
      System.gc();

      assertThat(view.refersTo(null)).isTrue();
      assertThat(scope.refersTo(null)).isTrue();
    }
  }

  @Test
  void onlyMemoryThatCannotBeClosedOrMisreadIsOfferedByAddress() {
    try (Arena arena = Arena.ofShared()) {
      assertThat(BufferViews.of(arena.allocate(8).asByteBuffer()).offers(8, false)).isFalse();
    }
    ByteBuffer direct = ByteBuffer.allocateDirect(8).order(ByteOrder.BIG_ENDIAN);
    assertThat(BufferViews.of(direct).offers(8, true)).isTrue();
    assertThat(BufferViews.of(direct.asIntBuffer()).offers(8, true)).isFalse();
  }
}
