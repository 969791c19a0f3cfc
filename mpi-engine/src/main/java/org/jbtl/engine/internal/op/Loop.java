package org.jbtl.engine.internal.op;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jspecify.annotations.Nullable;

/**
 * Every element-wise reduction, written once.
 *
 * <p>Loaded normally, this class tests its operation, type and operands as it goes. {@link Loops}
 * loads further copies, each with one {@link Shape} as a constant. In a copy the compiler folds
 * every test away and turns what is left into vector code. For that the class must stay
 * self-contained: a shared helper would share its profile, and a {@code switch} on an enum reads a
 * table that is not constant.
 */
@SuppressWarnings("NullAway") // an operand is null only where its flag says that it is native
final class Loop implements Kernel {
  /**
   * What a copy is compiled for. A record, because the compiler trusts its fields to be constant.
   *
   * @param lane the type that is loaded and stored
   * @param field the type that is combined, of which a {@code LONG} lane may hold several
   * @param outInArray whether the result goes to an array, not to native memory
   * @param leftBeside whether the left operand lies in the same kind of memory as the result, at
   *     the same index or address; if not, it lies in the other kind
   * @param rightBeside the same for the right operand
   * @param inFours whether operands that are beside the result may have other indexes. The count is
   *     then a multiple of {@link #GROUP}, and the lane is floating-point.
   */
  record Shape(
      Operator operator,
      Element lane,
      Element field,
      boolean outInArray,
      boolean leftBeside,
      boolean rightBeside,
      boolean inFours) {}

  static final int GROUP = 4;

  private static final @Nullable Shape SHAPE = shapeOfThisCopy();

  private final Operator anyOperator;
  private final Element anyLane;
  private final Element anyField;

  Loop(Operator operator, Element lane, Element field) {
    anyOperator = operator;
    anyLane = lane;
    anyField = field;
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
    Element field = SHAPE == null ? anyField : SHAPE.field();
    boolean outHeap = SHAPE == null ? out != null : SHAPE.outInArray();
    boolean leftHeap = SHAPE == null ? left != null : SHAPE.leftBeside() == outHeap;
    boolean rightHeap = SHAPE == null ? right != null : SHAPE.rightBeside() == outHeap;
    boolean inFours = SHAPE != null && SHAPE.inFours();
    boolean leftBeside = SHAPE != null && SHAPE.leftBeside() && !inFours;
    boolean rightBeside = SHAPE != null && SHAPE.rightBeside() && !inFours;
    Object c = outHeap ? out : Views.around(outAt, lane);
    Object a = leftHeap ? left : leftBeside ? c : Views.around(leftAt, lane);
    Object b = rightHeap ? right : rightBeside ? c : Views.around(rightAt, lane);
    int o = index(outHeap, outAt, lane);
    int l = leftBeside ? o : index(leftHeap, leftAt, lane);
    int r = rightBeside ? o : index(rightHeap, rightAt, lane);
    // The masks here and in index() change no value. They prove to the compiler that no index
    // overflows, without which it cannot tell that neighbouring accesses to a buffer are adjacent.
    int n = count & MAX_COUNT;
    // Loads that precede all stores of their group become one vector, even if the two may alias.
    if (inFours && lane == Element.DOUBLE) {
      for (int i = 0; i < n; i += GROUP) {
        double w = combine(op, getDouble(leftHeap, a, l + i), getDouble(rightHeap, b, r + i));
        double x =
            combine(op, getDouble(leftHeap, a, l + i + 1), getDouble(rightHeap, b, r + i + 1));
        double y =
            combine(op, getDouble(leftHeap, a, l + i + 2), getDouble(rightHeap, b, r + i + 2));
        double z =
            combine(op, getDouble(leftHeap, a, l + i + 3), getDouble(rightHeap, b, r + i + 3));
        putDouble(outHeap, c, o + i, w);
        putDouble(outHeap, c, o + i + 1, x);
        putDouble(outHeap, c, o + i + 2, y);
        putDouble(outHeap, c, o + i + 3, z);
      }
    } else if (inFours) {
      for (int i = 0; i < n; i += GROUP) {
        float w = combine(op, getFloat(leftHeap, a, l + i), getFloat(rightHeap, b, r + i));
        float x = combine(op, getFloat(leftHeap, a, l + i + 1), getFloat(rightHeap, b, r + i + 1));
        float y = combine(op, getFloat(leftHeap, a, l + i + 2), getFloat(rightHeap, b, r + i + 2));
        float z = combine(op, getFloat(leftHeap, a, l + i + 3), getFloat(rightHeap, b, r + i + 3));
        putFloat(outHeap, c, o + i, w);
        putFloat(outHeap, c, o + i + 1, x);
        putFloat(outHeap, c, o + i + 2, y);
        putFloat(outHeap, c, o + i + 3, z);
      }
    } else if (lane == Element.DOUBLE) {
      for (int i = 0; i < n; i++) {
        double x = getDouble(leftHeap, a, l + i);
        putDouble(outHeap, c, o + i, combine(op, x, getDouble(rightHeap, b, r + i)));
      }
    } else if (lane == Element.FLOAT) {
      for (int i = 0; i < n; i++) {
        float x = getFloat(leftHeap, a, l + i);
        putFloat(outHeap, c, o + i, combine(op, x, getFloat(rightHeap, b, r + i)));
      }
    } else if (lane == Element.LONG) {
      for (int i = 0; i < n; i++) {
        long x = getLong(leftHeap, a, l + i);
        long y = getLong(rightHeap, b, r + i);
        putLong(outHeap, c, o + i, field == lane ? combine(op, x, y) : combine(op, field, x, y));
      }
    } else {
      for (int i = 0; i < n; i++) {
        int x = getInt(lane, leftHeap, a, l + i);
        putInt(lane, outHeap, c, o + i, combine(op, x, getInt(lane, rightHeap, b, r + i)));
      }
    }
  }

  private static int index(boolean heap, long at, Element lane) {
    return heap ? (int) at : Views.index(at, lane) & (Views.STEP - 1);
  }

  static double combine(Operator op, double a, double b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
  }

  static float combine(Operator op, float a, float b) {
    if (op == Operator.SUM) {
      return a + b;
    }
    if (op == Operator.PROD) {
      return a * b;
    }
    return op == Operator.MAX ? Math.max(a, b) : Math.min(a, b);
  }

  static long combine(Operator op, long a, long b) {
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

  /** Compares or tests all the narrow fields of a word at once, each in its own top bit. */
  static long combine(Operator op, Element field, long a, long b) {
    int top = field == Element.BYTE ? 7 : 15;
    long tops = field == Element.BYTE ? 0x8080808080808080L : 0x8000800080008000L;
    if (op == Operator.MAX || op == Operator.MIN) {
      long differ = a ^ b;
      long byLowBits = (a | tops) - (b & ~tops);
      long byTopBit = field == Element.SHORT ? b : a;
      long atLeast = (byLowBits ^ ((byLowBits ^ byTopBit) & differ)) & tops;
      long swap = differ & ((atLeast - (atLeast >>> top)) | atLeast);
      return swap ^ (op == Operator.MAX ? b : a);
    }
    long x = ((a & ~tops) + ~tops) | a;
    long y = ((b & ~tops) + ~tops) | b;
    return ((op == Operator.LAND ? x & y : op == Operator.LOR ? x | y : x ^ y) & tops) >>> top;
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

  private static double getDouble(boolean heap, Object data, int index) {
    return heap ? ((double[]) data)[index] : ((DoubleBuffer) data).get(index);
  }

  private static void putDouble(boolean heap, Object data, int index, double value) {
    if (heap) {
      ((double[]) data)[index] = value;
    } else {
      ((DoubleBuffer) data).put(index, value);
    }
  }

  private static float getFloat(boolean heap, Object data, int index) {
    return heap ? ((float[]) data)[index] : ((FloatBuffer) data).get(index);
  }

  private static void putFloat(boolean heap, Object data, int index, float value) {
    if (heap) {
      ((float[]) data)[index] = value;
    } else {
      ((FloatBuffer) data).put(index, value);
    }
  }

  private static long getLong(boolean heap, Object data, int index) {
    return heap ? ((long[]) data)[index] : ((LongBuffer) data).get(index);
  }

  private static void putLong(boolean heap, Object data, int index, long value) {
    if (heap) {
      ((long[]) data)[index] = value;
    } else {
      ((LongBuffer) data).put(index, value);
    }
  }

  private static int getInt(Element lane, boolean heap, Object data, int index) {
    if (lane == Element.INT) {
      return heap ? ((int[]) data)[index] : ((IntBuffer) data).get(index);
    }
    if (lane == Element.SHORT) {
      return heap ? ((short[]) data)[index] : ((ShortBuffer) data).get(index);
    }
    if (lane == Element.CHAR) {
      return heap ? ((char[]) data)[index] : ((CharBuffer) data).get(index);
    }
    return (heap ? ((byte[]) data)[index] : ((ByteBuffer) data).get(index)) & 0xff;
  }

  private static void putInt(Element lane, boolean heap, Object data, int index, int value) {
    if (heap) {
      if (lane == Element.INT) {
        ((int[]) data)[index] = value;
      } else if (lane == Element.SHORT) {
        ((short[]) data)[index] = (short) value;
      } else if (lane == Element.CHAR) {
        ((char[]) data)[index] = (char) value;
      } else {
        ((byte[]) data)[index] = (byte) value;
      }
    } else if (lane == Element.INT) {
      ((IntBuffer) data).put(index, value);
    } else if (lane == Element.SHORT) {
      ((ShortBuffer) data).put(index, (short) value);
    } else if (lane == Element.CHAR) {
      ((CharBuffer) data).put(index, (char) value);
    } else {
      ((ByteBuffer) data).put(index, (byte) value);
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
