package org.jbtl.engine.internal.datatype;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.engine.internal.datatype.FlatMemory.NONE;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jbtl.btl.Convertor;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class FlatMemoryTest {
  private final int[] ints = {0, 1, 2, 3, 4, 5};
  private final ByteBuffer direct = ByteBuffer.allocateDirect(24).order(ByteOrder.nativeOrder());

  @Test
  void onlyWholeElementsWithinUsableMemoryHaveAPlace() {
    assertThat(FlatMemory.locate(ints, 4, 20, true)).isNotEqualTo(NONE);
    assertThat(FlatMemory.locate(ints, 8, 20, true)).isEqualTo(NONE);
    assertThat(FlatMemory.locate(ints, 2, 4, true)).isEqualTo(NONE);
    assertThat(FlatMemory.locate(ints, -4, 4, true)).isEqualTo(NONE);
    assertThat(FlatMemory.locate(direct, 1, 24, false)).isEqualTo(NONE);
    assertThat(FlatMemory.locate(direct.asReadOnlyBuffer(), 0, 8, true)).isEqualTo(NONE);
    assertThat(FlatMemory.locate(null, 0, 1, false)).isEqualTo(NONE);

    long whole = FlatMemory.locate(ints, 4, 20, true);
    assertThat(FlatMemory.locatePart(whole, 8, 4)).isEqualTo(FlatMemory.locate(ints, 12, 4, true));
    assertThat(FlatMemory.locatePart(whole, 2, 4)).isEqualTo(NONE);
    assertThat(FlatMemory.locatePart(whole, 4, 3)).isEqualTo(NONE);
    assertThat(FlatMemory.locatePart(NONE, 8, 8)).isEqualTo(NONE);
    assertThat(FlatMemory.locatePart(place(direct, 0), 0, 1L << 32)).isEqualTo(NONE);
  }

  @Test
  void copiesGoBetweenAnyPlacesButArraysOfDifferentTypes() {
    int[] back = new int[4];
    float[] floats = new float[2];
    assertThat(FlatMemory.copy(ints, place(ints, 8), direct, place(direct, 3), 8)).isTrue();
    assertThat(FlatMemory.copy(direct, place(direct, 3), back, place(back, 8), 8)).isTrue();
    assertThat(FlatMemory.copy(ints, place(ints, 20), back, place(back, 0), 4)).isTrue();
    assertThat(FlatMemory.copy(ints, place(ints, 4), floats, place(floats, 0), 8)).isFalse();

    assertThat(direct.getInt(7)).isEqualTo(3);
    assertThat(back).containsExactly(5, 0, 2, 3);
    assertThat(floats).containsOnly(0);
  }

  @Test
  void aConvertorIsPointedAtTheSameBytes() {
    direct.putInt(12, 3);
    for (Object memory : new Object[] {ints, direct}) {
      Convertor data = new Convertor();
      FlatMemory.prepare(data, memory, place(memory, 12), 8);
      Span seen = data.memory();

      assertThat(seen.size()).isEqualTo(8);
      assertThat(seen.getInt(0)).isEqualTo(3);
      assertThat(FlatMemory.locate(seen)).isEqualTo(place(memory, 12));
    }
  }

  @Test
  void placesOverlapOnlyInTheSameMemory() {
    ByteBuffer slice = direct.slice(8, 8);
    assertThat(overlap(ints, 0, ints, 4)).isTrue();
    assertThat(overlap(ints, 0, ints, 8)).isFalse();
    assertThat(overlap(ints, 0, ints.clone(), 0)).isFalse();
    assertThat(overlap(direct, 4, slice, 0)).isTrue();
    assertThat(overlap(direct, 0, slice, 0)).isFalse();
    assertThat(overlap(direct, 0, ints, 0)).isFalse();
  }

  private static boolean overlap(Object one, long at, Object other, long otherAt) {
    return FlatMemory.overlap(one, place(one, at), 8, other, place(other, otherAt), 8);
  }

  private static long place(Object memory, long offset) {
    return FlatMemory.locate(memory, offset, 0, true);
  }
}
