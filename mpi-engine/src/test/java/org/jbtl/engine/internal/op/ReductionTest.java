package org.jbtl.engine.internal.op;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReductionTest {
  private final Random random = new Random(7);

  /** Kinds of memory: native, an array of the element's type, and an array of another type. */
  private enum Kind {
    NATIVE,
    ARRAY,
    FOREIGN
  }

  @ParameterizedTest
  @EnumSource(value = Element.class, names = "PACKED", mode = EnumSource.Mode.EXCLUDE)
  void agreesWithTheModelInEveryMixOfMemory(Element element) {
    for (Operator operator : Operator.values()) {
      if (!operator.isDefinedFor(element)) {
        continue;
      }
      // Long enough for the vector kernels to be loaded, and to span several staging blocks.
      check(operator, element, 70_000 / element.size(), Kind.NATIVE, Kind.ARRAY, Kind.ARRAY, 2);
      for (int round = 0; round < 12; round++) {
        int count = random.nextInt(round % 3 == 0 ? 8 : 20_000 / element.size());
        check(operator, element, count, anyKind(), anyKind(), anyKind(), random.nextInt(3));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DOUBLE", "FLOAT", "LONG"})
  void everyFormOfTheVectorKernelsAgreesWithTheModel(Element element) {
    check(Operator.SUM, element, 30_001, Kind.ARRAY, Kind.ARRAY, Kind.ARRAY, 0);
    for (int mix = 0; mix < 27 * 3 * 3; mix++) {
      Kind[] kinds = Kind.values();
      Kind left = kinds[mix % 3];
      Kind right = kinds[mix / 3 % 3];
      check(Operator.SUM, element, 1100 + mix % 4, left, right, kinds[mix / 9 % 3], mix / 27 % 3);
    }
  }

  @Test
  void aSpecialisedLoopIsAClassOfItsOwn() {
    Loop.Shape shape =
        new Loop.Shape(Operator.SUM, Element.INT, Element.INT, true, true, true, false);
    assertThat(Loops.specialise(shape).getClass().isHidden()).isTrue();
  }

  @Test
  void allocatesNothingOnceWarm() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Reduction sum = Reduction.of(Operator.SUM, Element.DOUBLE);
    Span offHeap = Span.of(ByteBuffer.allocateDirect(4096));
    Span array = Span.of(new double[512]);
    long allocated = 0;
    for (int pass = 0; pass < 2; pass++) {
      allocated = -threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 2000; i++) {
        sum.apply(offHeap, 0, array, 0, array, 0, 8);
        sum.apply(offHeap, 0, array, 0, array, 0, 1024);
        sum.apply(offHeap, 0, offHeap, 2048, offHeap, 2048, 1024);
      }
      allocated += threads.getCurrentThreadAllocatedBytes();
    }
    assertThat(allocated).as("bytes for 6000 calls").isLessThan(6000);
  }

  @Test
  void undefinedPairingsAreRefused() {
    for (Operator operator : Operator.values()) {
      for (Element element : Element.values()) {
        if (!operator.isDefinedFor(element)) {
          assertThatThrownBy(() -> Reduction.of(operator, element))
              .isInstanceOfSatisfying(
                  MpiError.class, e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.OP));
        }
      }
    }
  }

  @Test
  void refusesMemoryThatIsTooShortReadOnlyOrFreed() {
    Reduction sum = Reduction.of(Operator.SUM, Element.INT);
    Span good = Span.of(new int[4]);
    Span small = Span.of(ByteBuffer.allocateDirect(12));
    Span readOnly = Span.of(ByteBuffer.allocateDirect(16).asReadOnlyBuffer());
    Span freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = Span.of(arena.allocate(16));
    }
    assertThatThrownBy(() -> sum.apply(small, 0, good, 0, good, 0, 16))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> sum.apply(good, 0, good, 0, readOnly, 0, 16))
        .hasMessageContaining("read-only");
    assertThatThrownBy(() -> sum.apply(good, 0, freed, 0, good, 0, 16))
        .hasMessageContaining("freed");
  }

  private Kind anyKind() {
    return Kind.values()[random.nextInt(3)];
  }

  /** With {@code inPlace} 1 or 2, the result overwrites the left or the right operand. */
  private void check(
      Operator operator, Element element, int count, Kind l, Kind r, Kind o, int inPlace) {
    int bytes = count * element.size();
    byte[] a = values(element, count);
    byte[] b = values(element, count);
    Span[] spans = {
      memory(l, element, bytes), memory(r, element, bytes), memory(o, element, bytes)
    };
    int[] at = {offset(l), offset(r), offset(o)};
    int out = inPlace == 0 ? 2 : inPlace - 1;
    Span.copy(Span.of(a), 0, spans[0], at[0], bytes);
    Span.copy(Span.of(b), 0, spans[1], at[1], bytes);

    Reduction.of(operator, element)
        .apply(spans[0], at[0], spans[1], at[1], spans[out], at[out], bytes);

    byte[][] expected = {a, b, new byte[bytes]};
    expected[out] = ReductionModel.apply(operator, element, a, b);
    for (int i = 0; i < spans.length; i++) {
      byte[] actual = new byte[(int) spans[i].size()];
      Span.copy(spans[i], 0, Span.of(actual), 0, actual.length);
      byte[] whole = new byte[actual.length];
      System.arraycopy(expected[i], 0, whole, at[i], bytes);
      assertThat(Arrays.mismatch(actual, whole))
          .as("%s of %d %s, %s %s %s, span %d", operator, count, element, l, r, o, i)
          .isEqualTo(-1);
    }
  }

  private int offset(Kind kind) {
    return kind == Kind.ARRAY ? 16 * random.nextInt(2) : random.nextInt(17);
  }

  private static Span memory(Kind kind, Element element, int bytes) {
    int words = bytes / 8 + 5;
    if (kind == Kind.NATIVE) {
      return Span.of(ByteBuffer.allocateDirect(8 * words));
    }
    Element foreign = element.base() == Element.BYTE ? Element.LONG : Element.BYTE;
    return Span.of(
        switch (kind == Kind.ARRAY ? element.base() : foreign) {
          case CHAR -> new char[4 * words];
          case SHORT -> new short[4 * words];
          case INT -> new int[2 * words];
          case FLOAT -> new float[2 * words];
          case LONG -> new long[words];
          case DOUBLE -> new double[words];
          default -> new byte[8 * words];
        });
  }

  /** Returns numbers with many zeros and ties, and integers that use all their bits. */
  private byte[] values(Element element, int count) {
    ByteBuffer values = ByteBuffer.allocate(count * element.size()).order(ByteOrder.nativeOrder());
    while (values.hasRemaining()) {
      long integer = random.nextBoolean() ? random.nextLong() : random.nextInt(3) - 1;
      double real = random.nextBoolean() ? random.nextGaussian() : random.nextInt(3) - 1;
      switch (element) {
        case FLOAT, FLOAT_INT, FLOAT_COMPLEX -> values.putFloat((float) real);
        case DOUBLE, DOUBLE_INT, DOUBLE_COMPLEX -> values.putDouble(real);
        case LONG, LONG_INT -> values.putLong(integer);
        case INT, INT2 -> values.putInt((int) integer);
        case SHORT, CHAR, SHORT_INT -> values.putShort((short) integer);
        default -> values.put((byte) integer);
      }
      if (element.isPair()) {
        values.putInt(random.nextInt(9) - 4);
      }
    }
    return values.array();
  }
}
