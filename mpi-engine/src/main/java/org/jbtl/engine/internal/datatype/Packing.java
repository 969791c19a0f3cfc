package org.jbtl.engine.internal.datatype;

import java.util.Arrays;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.mpool.Span;

/** Explicit packing. The packed form is a message's own: the data's bytes, with no header. */
public final class Packing {
  private Packing() {}

  public static int pack(Convertor data, byte[] packed, int position) {
    int end = end(data, packed, position);
    Span target = part(packed, position, data);
    if (target.overlaps(data.memory())) {
      Span copy = Span.of(new byte[end - position]);
      data.pack(copy, 0, data.size());
      Span.copy(copy, 0, target, 0, data.size());
    } else {
      data.pack(target, 0, data.size());
    }
    return end;
  }

  public static int unpack(byte[] packed, int position, Convertor data) {
    int end = end(data, packed, position);
    Span source = part(packed, position, data);
    boolean overlaps = source.overlaps(data.memory());
    data.unpack(
        overlaps ? Span.of(Arrays.copyOfRange(packed, position, end)) : source, 0, data.size());
    return end;
  }

  public static int size(int count, TypeMap type) {
    if (count < 0 || (count > 0 && type.size() > Integer.MAX_VALUE / count)) {
      throw ErrorClass.COUNT.error(
          count + " items of " + type.size() + " bytes have no packed size");
    }
    return (int) (count * type.size());
  }

  private static Span part(byte[] packed, int position, Convertor data) {
    Span all = Span.of(packed);
    return all.wrap(all, position, data.size());
  }

  private static int end(Convertor data, byte[] packed, int position) {
    if (position < 0) {
      throw ErrorClass.ARG.error("the position is negative: " + position);
    }
    if (data.size() > packed.length - (long) position) {
      throw ErrorClass.TRUNCATE.error(
          data.size()
              + " bytes at position "
              + position
              + " overrun a packed buffer of "
              + packed.length);
    }
    return position + (int) data.size();
  }
}
