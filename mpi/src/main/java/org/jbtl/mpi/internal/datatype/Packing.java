package org.jbtl.mpi.internal.datatype;

import org.jbtl.btl.Convertor;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpool.Span;

/** Explicit packing. The packed form is a message's own: the data's bytes, with no header. */
public final class Packing {
  private Packing() {}

  public static int pack(Convertor data, byte[] packed, int position) {
    int end = end(data, packed, position);
    data.pack(Span.of(packed), position, data.size());
    return end;
  }

  public static int unpack(byte[] packed, int position, Convertor data) {
    int end = end(data, packed, position);
    data.unpack(Span.of(packed), position, data.size());
    return end;
  }

  public static int size(int count, TypeMap type) {
    if (count < 0 || (count > 0 && type.size() > Integer.MAX_VALUE / count)) {
      throw ErrorClass.COUNT.error(
          count + " items of " + type.size() + " bytes have no packed size");
    }
    return (int) (count * type.size());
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
