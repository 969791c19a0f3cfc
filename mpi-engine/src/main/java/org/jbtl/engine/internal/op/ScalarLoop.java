package org.jbtl.engine.internal.op;

import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The element-wise reductions one element at a time, which needs no set-up and so suits few of
 * them.
 */
final class ScalarLoop implements Kernel {
  private final Operator operator;
  private final Element lane;
  private final Element field;

  /** See {@link Loop.Shape}. */
  ScalarLoop(Operator operator, Element lane, Element field) {
    this.operator = operator;
    this.lane = lane;
    this.field = field;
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
    for (int i = 0; i < count; i++) {
      store(out, outAt, i, combine(load(left, leftAt, i), load(right, rightAt, i)));
    }
  }

  private long combine(long a, long b) {
    if (lane == Element.DOUBLE) {
      return Double.doubleToRawLongBits(
          Loop.combine(operator, Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
    }
    if (lane == Element.FLOAT) {
      return Float.floatToRawIntBits(
          Loop.combine(operator, Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b)));
    }
    return field == lane ? Loop.combine(operator, a, b) : Loop.combine(operator, field, a, b);
  }

  /**
   * Returns a floating-point element's bits, or an integer's value; bytes and chars have no sign.
   */
  private long load(@Nullable Object array, long at, int i) {
    if (array == null) {
      int size = lane.size();
      long address = at + (long) i * size;
      if (size >= Integer.BYTES) {
        return size == Long.BYTES ? Raw.getLong(address) : Raw.getInt(address);
      }
      return size == 1
          ? Raw.getByte(address) & 0xff
          : lane == Element.CHAR ? Raw.getShort(address) & 0xffff : Raw.getShort(address);
    }
    int index = (int) at + i;
    if (array instanceof double[] doubles) {
      return Double.doubleToRawLongBits(doubles[index]);
    }
    if (array instanceof int[] ints) {
      return ints[index];
    }
    if (array instanceof long[] longs) {
      return longs[index];
    }
    if (array instanceof float[] floats) {
      return Float.floatToRawIntBits(floats[index]);
    }
    if (array instanceof short[] shorts) {
      return shorts[index];
    }
    return array instanceof char[] chars ? chars[index] : ((byte[]) array)[index] & 0xff;
  }

  private void store(@Nullable Object array, long at, int i, long value) {
    int index = (int) at + i;
    if (array == null) {
      storeNative(at + (long) i * lane.size(), value);
    } else if (array instanceof double[] doubles) {
      doubles[index] = Double.longBitsToDouble(value);
    } else if (array instanceof int[] ints) {
      ints[index] = (int) value;
    } else if (array instanceof long[] longs) {
      longs[index] = value;
    } else if (array instanceof float[] floats) {
      floats[index] = Float.intBitsToFloat((int) value);
    } else if (array instanceof short[] shorts) {
      shorts[index] = (short) value;
    } else if (array instanceof char[] chars) {
      chars[index] = (char) value;
    } else {
      ((byte[]) array)[index] = (byte) value;
    }
  }

  private void storeNative(long address, long value) {
    switch (lane.size()) {
      case Long.BYTES -> Raw.putLong(address, value);
      case Integer.BYTES -> Raw.putInt(address, (int) value);
      case Short.BYTES -> Raw.putShort(address, (short) value);
      default -> Raw.putByte(address, (byte) value);
    }
  }
}
