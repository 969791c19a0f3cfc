package org.jbtl.mpi.internal.op;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.jbtl.mpool.internal.Raw.ALL;

import java.lang.invoke.MethodHandles;
import org.jbtl.mpi.internal.datatype.Element;
import org.jspecify.annotations.Nullable;

/**
 * Every element-wise reduction, written once.
 *
 * <p>Loaded normally, this class tests its operation, type and operands as it goes, which suits a
 * few elements. {@link Loops} loads further copies, each with one {@link Shape} as a constant. In a
 * copy the compiler folds every test away and turns what is left into vector code. For that the
 * class must stay self-contained: a shared helper would share its profile, and a {@code switch} on
 * an enum reads a table that is not constant.
 */
@SuppressWarnings("NullAway") // an operand is null only where its flag says that it is native
final class Loop implements Kernel {
  /**
   * What a copy is compiled for. A record, because the compiler trusts its fields to be constant.
   *
   * @param outInArray whether the result goes to an array, not to native memory
   * @param leftBeside whether the left operand lies in the same kind of memory as the result, at the
   *     same index or address; if not, it lies in the other kind
   * @param rightBeside the same for the right operand
   */
  record Shape(
      Operator operator,
      Element lane,
      boolean outInArray,
      boolean leftBeside,
      boolean rightBeside) {}

  private static final @Nullable Shape SHAPE = shapeOfThisCopy();

  private final Operator anyOperator;
  private final Element anyLane;

  Loop(Operator operator, Element lane) {
    anyOperator = operator;
    anyLane = lane;
  }

  @Override
  public void run(
      @Nullable Object left,
      long leftAt,
      @Nullable Object right,
      long rightAt,
      @Nullable Object out,
      long outAt,
      int count) {
    Operator op = SHAPE == null ? anyOperator : SHAPE.operator();
    Element lane = SHAPE == null ? anyLane : SHAPE.lane();
    boolean outHeap = SHAPE == null ? out != null : SHAPE.outInArray();
    boolean leftHeap = SHAPE == null ? left != null : SHAPE.leftBeside() == outHeap;
    boolean rightHeap = SHAPE == null ? right != null : SHAPE.rightBeside() == outHeap;
    long l = SHAPE != null && SHAPE.leftBeside() ? outAt : leftAt;
    long r = SHAPE != null && SHAPE.rightBeside() ? outAt : rightAt;
    if (lane == Element.DOUBLE) {
      for (int i = 0; i < count; i++) {
        double a = getDouble(leftHeap, left, l, i);
        putDouble(outHeap, out, outAt, i, combine(op, a, getDouble(rightHeap, right, r, i)));
      }
    } else if (lane == Element.FLOAT) {
      for (int i = 0; i < count; i++) {
        float a = getFloat(leftHeap, left, l, i);
        putFloat(outHeap, out, outAt, i, combine(op, a, getFloat(rightHeap, right, r, i)));
      }
    } else if (lane == Element.LONG) {
      for (int i = 0; i < count; i++) {
        long a = getLong(leftHeap, left, l, i);
        putLong(outHeap, out, outAt, i, combine(op, a, getLong(rightHeap, right, r, i)));
      }
    } else {
      for (int i = 0; i < count; i++) {
        int a = getInt(lane, leftHeap, left, l, i);
        putInt(lane, outHeap, out, outAt, i, combine(op, a, getInt(lane, rightHeap, right, r, i)));
      }
    }
  }

  private static double combine(Operator op, double a, double b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
  }

  private static float combine(Operator op, float a, float b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
  }

  private static long combine(Operator op, long a, long b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    if (op == Operator.MAX || op == Operator.MIN) {
      return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
    }
    // The sign of x | -x says whether x is true, without a branch.
    boolean logical = op == Operator.LAND || op == Operator.LOR || op == Operator.LXOR;
    long x = logical ? (a | -a) >>> 63 : a;
    long y = logical ? (b | -b) >>> 63 : b;
    if (op == Operator.BAND || op == Operator.LAND) {
      return x & y;
    }
    return op == Operator.BOR || op == Operator.LOR ? x | y : x ^ y;
  }

  private static int combine(Operator op, int a, int b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    if (op == Operator.MAX || op == Operator.MIN) {
      return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
    }
    boolean logical = op == Operator.LAND || op == Operator.LOR || op == Operator.LXOR;
    int x = logical ? (a | -a) >>> 31 : a;
    int y = logical ? (b | -b) >>> 31 : b;
    if (op == Operator.BAND || op == Operator.LAND) {
      return x & y;
    }
    return op == Operator.BOR || op == Operator.LOR ? x | y : x ^ y;
  }

  private static double getDouble(boolean heap, Object array, long at, int i) {
    return heap ? ((double[]) array)[(int) at + i] : ALL.get(JAVA_DOUBLE_UNALIGNED, at + 8L * i);
  }

  private static void putDouble(boolean heap, Object array, long at, int i, double value) {
    if (heap) {
      ((double[]) array)[(int) at + i] = value;
    } else {
      ALL.set(JAVA_DOUBLE_UNALIGNED, at + 8L * i, value);
    }
  }

  private static float getFloat(boolean heap, Object array, long at, int i) {
    return heap ? ((float[]) array)[(int) at + i] : ALL.get(JAVA_FLOAT_UNALIGNED, at + 4L * i);
  }

  private static void putFloat(boolean heap, Object array, long at, int i, float value) {
    if (heap) {
      ((float[]) array)[(int) at + i] = value;
    } else {
      ALL.set(JAVA_FLOAT_UNALIGNED, at + 4L * i, value);
    }
  }

  private static long getLong(boolean heap, Object array, long at, int i) {
    return heap ? ((long[]) array)[(int) at + i] : ALL.get(JAVA_LONG_UNALIGNED, at + 8L * i);
  }

  private static void putLong(boolean heap, Object array, long at, int i, long value) {
    if (heap) {
      ((long[]) array)[(int) at + i] = value;
    } else {
      ALL.set(JAVA_LONG_UNALIGNED, at + 8L * i, value);
    }
  }

  private static int getInt(Element lane, boolean heap, Object array, long at, int i) {
    if (lane == Element.INT) {
      return heap ? ((int[]) array)[(int) at + i] : ALL.get(JAVA_INT_UNALIGNED, at + 4L * i);
    }
    if (lane == Element.SHORT) {
      return heap ? ((short[]) array)[(int) at + i] : ALL.get(JAVA_SHORT_UNALIGNED, at + 2L * i);
    }
    if (lane == Element.CHAR) {
      return heap ? ((char[]) array)[(int) at + i] : ALL.get(JAVA_CHAR_UNALIGNED, at + 2L * i);
    }
    return (heap ? ((byte[]) array)[(int) at + i] : ALL.get(JAVA_BYTE, at + i)) & 0xff;
  }

  private static void putInt(Element lane, boolean heap, Object array, long at, int i, int value) {
    if (heap) {
      if (lane == Element.INT) {
        ((int[]) array)[(int) at + i] = value;
      } else if (lane == Element.SHORT) {
        ((short[]) array)[(int) at + i] = (short) value;
      } else if (lane == Element.CHAR) {
        ((char[]) array)[(int) at + i] = (char) value;
      } else {
        ((byte[]) array)[(int) at + i] = (byte) value;
      }
    } else if (lane == Element.INT) {
      ALL.set(JAVA_INT_UNALIGNED, at + 4L * i, value);
    } else if (lane == Element.SHORT) {
      ALL.set(JAVA_SHORT_UNALIGNED, at + 2L * i, (short) value);
    } else if (lane == Element.CHAR) {
      ALL.set(JAVA_CHAR_UNALIGNED, at + 2L * i, (char) value);
    } else {
      ALL.set(JAVA_BYTE, at + i, (byte) value);
    }
  }

  private static @Nullable Shape shapeOfThisCopy() {
    try {
      return MethodHandles.classData(MethodHandles.lookup(), "_", Shape.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError("a class cannot read its own data", e);
    }
  }
}
