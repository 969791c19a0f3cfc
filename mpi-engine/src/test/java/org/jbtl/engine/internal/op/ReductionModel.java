package org.jbtl.engine.internal.op;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;

/** The predefined operations as the standard defines them, one element at a time. */
final class ReductionModel {
  private ReductionModel() {}

  static byte[] apply(Operator operator, Element element, byte[] left, byte[] right) {
    if (operator.isSelection()) {
      return operator == Operator.REPLACE ? left : right;
    }
    ByteBuffer a = ByteBuffer.wrap(left).order(ByteOrder.nativeOrder());
    ByteBuffer b = ByteBuffer.wrap(right).order(ByteOrder.nativeOrder());
    ByteBuffer out = ByteBuffer.allocate(left.length).order(ByteOrder.nativeOrder());
    while (out.hasRemaining()) {
      switch (element) {
        case FLOAT -> out.putFloat((float) real(operator, a.getFloat(), b.getFloat()));
        case DOUBLE -> out.putDouble(real(operator, a.getDouble(), b.getDouble()));
        case LONG -> out.putLong(integer(operator, a.getLong(), b.getLong()));
        case INT -> out.putInt((int) integer(operator, a.getInt(), b.getInt()));
        case SHORT -> out.putShort((short) integer(operator, a.getShort(), b.getShort()));
        case CHAR -> out.putChar((char) integer(operator, a.getChar(), b.getChar()));
        case BYTE, BOOLEAN -> out.put((byte) integer(operator, a.get() & 255, b.get() & 255));
        case FLOAT_COMPLEX -> {
          float[] z = {a.getFloat(), a.getFloat(), b.getFloat(), b.getFloat()};
          out.putFloat(operator == Operator.SUM ? z[0] + z[2] : z[0] * z[2] - z[1] * z[3]);
          out.putFloat(operator == Operator.SUM ? z[1] + z[3] : z[0] * z[3] + z[1] * z[2]);
        }
        case DOUBLE_COMPLEX -> {
          double[] z = {a.getDouble(), a.getDouble(), b.getDouble(), b.getDouble()};
          out.putDouble(operator == Operator.SUM ? z[0] + z[2] : z[0] * z[2] - z[1] * z[3]);
          out.putDouble(operator == Operator.SUM ? z[1] + z[3] : z[0] * z[3] + z[1] * z[2]);
        }
        default -> {
          int order = compareValues(element, a, b) * (operator == Operator.MAXLOC ? 1 : -1);
          boolean lowerIndex = a.getInt() < b.getInt();
          out.put(
              order > 0 || (order == 0 && lowerIndex) ? left : right,
              out.position(),
              element.size());
        }
      }
    }
    return out.array();
  }

  private static int compareValues(Element pair, ByteBuffer a, ByteBuffer b) {
    return switch (pair) {
      case SHORT_INT -> Short.compare(a.getShort(), b.getShort());
      case INT2 -> Integer.compare(a.getInt(), b.getInt());
      case LONG_INT -> Long.compare(a.getLong(), b.getLong());
      case FLOAT_INT -> Float.compare(a.getFloat(), b.getFloat());
      default -> Double.compare(a.getDouble(), b.getDouble());
    };
  }

  private static double real(Operator operator, double a, double b) {
    return switch (operator) {
      case SUM -> a + b;
      case PROD -> a * b;
      case MAX -> a > b ? a : b;
      default -> a < b ? a : b;
    };
  }

  private static long integer(Operator operator, long a, long b) {
    return switch (operator) {
      case SUM -> a + b;
      case PROD -> a * b;
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case BAND -> a & b;
      case BOR -> a | b;
      case BXOR -> a ^ b;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      default -> (a != 0) != (b != 0) ? 1 : 0;
    };
  }
}
