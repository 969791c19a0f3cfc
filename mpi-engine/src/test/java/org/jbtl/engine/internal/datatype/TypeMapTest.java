package org.jbtl.engine.internal.datatype;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class TypeMapTest {
  private static final TypeMap INT = TypeMap.of(Element.INT);

  private final Random random = new Random(11);
  private final Convertor convertor = new Convertor();

  @Test
  void boundsAgreeWithTheModel() {
    forRandomTypes(
        model -> {
          TypeMap type = model.real;
          long[] offsets = model.offsets(1);
          LongSummaryStatistics touched = Arrays.stream(offsets).summaryStatistics();
          long low = offsets.length == 0 ? 0 : touched.getMin();
          long span = offsets.length == 0 ? 0 : touched.getMax() + 1 - low;
          assertThat(
                  new long[] {
                    type.size(),
                    type.lowerBound(),
                    type.extent(),
                    type.trueLowerBound(),
                    type.trueExtent()
                  })
              .as(model.recipe)
              .containsExactly(offsets.length, model.lower, model.extent(), low, span);
        });
  }

  @Test
  void packsAndUnpacksInPiecesExactlyTheModelsBytes() {
    forRandomTypes(
        model -> {
          int count = random.nextInt(4);
          long[] offsets = model.offsets(count);
          int origin = (int) -Arrays.stream(offsets).min().orElse(0);
          byte[] memory = new byte[origin + (int) Arrays.stream(offsets).max().orElse(0) + 1];
          random.nextBytes(memory);
          byte[] packed = new byte[offsets.length];
          byte[] unpacked = new byte[memory.length];
          Convertor out = model.real.bind(convertor, memory, origin, count, false);
          Convertor in = model.real.bind(new Convertor(), unpacked, origin, count, true);
          while (out.remaining() > 0) {
            long at = out.position();
            long piece = 1 + random.nextLong(out.remaining());
            out.pack(Span.of(packed), at, piece);
            in.unpack(Span.of(packed), at, piece);
          }
          byte[] stream = new byte[offsets.length];
          byte[] image = new byte[memory.length];
          for (int i = 0; i < offsets.length; i++) {
            stream[i] = memory[origin + (int) offsets[i]];
            image[origin + (int) offsets[i]] = stream[i];
          }
          assertThat(packed).as(model.recipe).isEqualTo(stream);
          assertThat(unpacked).as(model.recipe).isEqualTo(image);
        });
  }

  @Test
  void countsElementsAsTheModelDoes() {
    forRandomTypes(
        model -> {
          long bytes = 0;
          for (int i = 0; i < Math.min(60, 2 * model.entries.size()); i++) {
            ModelType.Entry entry = model.entries.get(i % model.entries.size());
            long[] actual = {
              model.real.elementsIn(bytes),
              model.real.bytesOfElements(i),
              model.real.elementsIn(bytes + 1),
              model.real.signature().numbersAt(bytes).width()
            };
            long[] expected = {i, bytes, entry.size() == 1 ? i + 1 : -1, entry.width()};
            assertThat(actual).as(model.recipe).isEqualTo(expected);
            bytes += entry.size();
          }
        });
  }

  @Test
  void nestsToAnyDepth() {
    int depth = 3000;
    TypeMap type = INT;
    for (int level = 1; level <= depth; level++) {
      type = TypeMaps.struct(new int[] {1, 1}, new int[] {0, 8 * level}, new TypeMap[] {type, INT});
    }
    int[] memory = new int[2 * depth + 1];
    Arrays.setAll(memory, i -> i);
    int[] packed = new int[depth + 1];
    type.bind(convertor, memory, 0, 1, false).pack(Span.of(packed), 0, type.size());
    int[] evens = new int[depth + 1];
    Arrays.setAll(evens, i -> 2 * i);
    assertThat(packed).isEqualTo(evens);
    assertThat(type.element()).isEqualTo(Element.INT);
  }

  @Test
  void aHugeTypeCostsNoMoreThanItsDescription() {
    TypeMap row = TypeMaps.vector(1 << 30, 1, 2, 4, INT);
    TypeMap plane = TypeMaps.vector(1 << 20, 1, 3, row.extent(), row);
    assertThat(plane.size()).isEqualTo(1L << 52);
    assertThat(plane.elementsIn(plane.size() - 4)).isEqualTo((1L << 50) - 1);
    assertFails(
        ErrorClass.ARG, "2^63", () -> TypeMaps.vector(1 << 20, 1, 1, plane.extent(), plane));
  }

  @Test
  void onlyATypeOfOnePredefinedTypeIsUniform() {
    TypeMap pair = TypeMap.of(Element.INT2);
    TypeMap[] mixed = {INT, pair};
    int[] places = {0, 8};
    assertThat(TypeMaps.struct(new int[] {1, 1}, places, mixed).element()).isNull();
    assertThat(TypeMaps.struct(new int[] {0, 2}, places, mixed).element()).isEqualTo(Element.INT2);
    assertThat(pair.shortRun(2)).isEqualTo(16);
    assertThat(TypeMap.of(Element.DOUBLE_INT).shortRun(2)).isNegative();
  }

  @Test
  void bindingNamesWhatIsWrongWithTheBuffer() {
    TypeMap backwards = TypeMaps.vector(2, 1, -1, 4, INT);
    MemorySegment freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = arena.allocate(4);
    }
    IntBuffer readOnly = IntBuffer.allocate(1).asReadOnlyBuffer();
    assertFails(
        ErrorClass.BUFFER,
        "count 64 needs bytes 0 to 256, but the buffer's capacity is 4 of this datatype, 16 bytes",
        () -> INT.bind(convertor, new int[4], 0, 64, false));
    assertFails(
        ErrorClass.BUFFER, "-4 to 4", () -> backwards.bind(convertor, new int[4], 0, 1, false));
    assertFails(
        ErrorClass.BUFFER, "2^63", () -> INT.bind(convertor, new int[4], 0, 1L << 62, false));
    assertFails(ErrorClass.BUFFER, "null", () -> INT.bind(convertor, null, 0, 1, false));
    assertFails(ErrorClass.BUFFER, "String", () -> INT.bind(convertor, "text", 0, 1, false));
    assertFails(ErrorClass.BUFFER, "freed", () -> INT.bind(convertor, freed, 0, 1, false));
    assertFails(ErrorClass.BUFFER, "read-only", () -> INT.bind(convertor, readOnly, 0, 1, true));
    assertFails(ErrorClass.COUNT, "-1", () -> INT.bind(convertor, new int[4], 0, -1, false));
    assertThat(INT.bind(convertor, readOnly, 0, 1, false).size()).isEqualTo(4);
    assertThat(INT.bind(convertor, null, 0, 0, true).size()).isZero();
  }

  private void forRandomTypes(Consumer<ModelType> check) {
    for (int i = 0; i < 1500; i++) {
      check.accept(ModelType.random(random, random.nextInt(5)));
    }
  }

  private static void assertFails(ErrorClass expected, String text, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(
            MpiError.class, e -> assertThat(e.errorClass()).isEqualTo(expected));
  }
}
