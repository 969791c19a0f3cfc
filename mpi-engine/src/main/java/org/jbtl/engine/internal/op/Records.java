package org.jbtl.engine.internal.op;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.jbtl.mpool.internal.Raw.ALL;

import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The reductions whose elements have two fields: pairs and complex products. Native memory only.
 */
final class Records implements Kernel {
  private final boolean maximum;
  private final Element element;

  Records(Operator operator, Element element) {
    maximum = operator == Operator.MAXLOC;
    this.element = element;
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
    int size = element.size();
    for (long at = 0; at < (long) count * size; at += size) {
      if (element == Element.DOUBLE_COMPLEX) {
        multiplyDoubles(leftAt + at, rightAt + at, outAt + at);
      } else if (element == Element.FLOAT_COMPLEX) {
        multiplyFloats(leftAt + at, rightAt + at, outAt + at);
      } else {
        Raw.copy((leftWins(leftAt + at, rightAt + at) ? leftAt : rightAt) + at, outAt + at, size);
      }
    }
  }

  private boolean leftWins(long left, long right) {
    int order =
        element == Element.LONG_INT
            ? Long.compare(Raw.getLong(left), Raw.getLong(right))
            : Double.compare(value(left), value(right));
    if (order != 0) {
      return maximum == (order > 0);
    }
    int index = element.size() - Integer.BYTES;
    return Raw.getInt(left + index) < Raw.getInt(right + index);
  }

  /** Adding zero makes the two zeros tie, as they do in C. */
  private double value(long pair) {
    if (element == Element.DOUBLE_INT) {
      return ALL.get(JAVA_DOUBLE_UNALIGNED, pair) + 0.0;
    }
    if (element == Element.FLOAT_INT) {
      return ALL.get(JAVA_FLOAT_UNALIGNED, pair) + 0.0;
    }
    return element == Element.INT2 ? Raw.getInt(pair) : ALL.get(JAVA_SHORT_UNALIGNED, pair);
  }

  private static void multiplyDoubles(long left, long right, long out) {
    double a = ALL.get(JAVA_DOUBLE_UNALIGNED, left);
    double b = ALL.get(JAVA_DOUBLE_UNALIGNED, left + Double.BYTES);
    double c = ALL.get(JAVA_DOUBLE_UNALIGNED, right);
    double d = ALL.get(JAVA_DOUBLE_UNALIGNED, right + Double.BYTES);
    ALL.set(JAVA_DOUBLE_UNALIGNED, out, a * c - b * d);
    ALL.set(JAVA_DOUBLE_UNALIGNED, out + Double.BYTES, a * d + b * c);
  }

  private static void multiplyFloats(long left, long right, long out) {
    float a = ALL.get(JAVA_FLOAT_UNALIGNED, left);
    float b = ALL.get(JAVA_FLOAT_UNALIGNED, left + Float.BYTES);
    float c = ALL.get(JAVA_FLOAT_UNALIGNED, right);
    float d = ALL.get(JAVA_FLOAT_UNALIGNED, right + Float.BYTES);
    ALL.set(JAVA_FLOAT_UNALIGNED, out, a * c - b * d);
    ALL.set(JAVA_FLOAT_UNALIGNED, out + Float.BYTES, a * d + b * c);
  }
}
