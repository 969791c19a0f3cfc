package org.jbtl.cli.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/**
 * A workload's memory, of doubles or of bytes. Element {@code i} of a run holds {@code first + i *
 * slope}.
 */
final class Data {
  /** Doubles in a cache line. As in C, loops with this step have it as a constant. */
  private static final int LINE = 8;

  /** What MPI is given. */
  final Object buffer;

  private final boolean doubles;
  private final @Nullable DoubleBuffer doubleView;

  Data(BufferKind kind, long count, boolean doubles) {
    int bytes = Math.toIntExact(doubles ? count * Double.BYTES : count);
    this.doubles = doubles;
    buffer =
        switch (kind) {
          case POOLED -> MPI.newByteBuffer(bytes);
          case DIRECT -> ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
          case ARRAY -> doubles ? new double[(int) count] : new byte[bytes];
        };
    doubleView = buffer instanceof ByteBuffer raw && doubles ? raw.asDoubleBuffer() : null;
  }

  void write(int from, int count, int step, long first) {
    if (step == LINE && doubleView != null) {
      writeLines(doubleView, from, count, first);
    } else if (step == LINE && buffer instanceof double[] array) {
      writeLines(array, from, count, first);
    } else if (buffer instanceof double[] array) {
      for (int i = 0; i < count; i += step) {
        array[from + i] = (double) (first + i);
      }
    } else if (buffer instanceof byte[] array) {
      for (int i = 0; i < count; i += step) {
        array[from + i] = (byte) (first + i);
      }
    } else {
      ByteBuffer view = (ByteBuffer) buffer;
      for (int i = 0; i < count; i += step) {
        if (doubles) {
          view.putDouble((from + i) * Double.BYTES, (double) (first + i));
        } else {
          view.put(from + i, (byte) (first + i));
        }
      }
    }
  }

  /** Returns the place in the run of the first wrong element, or -1. */
  int mismatch(int from, int count, int step, long first, long slope) {
    if (step == LINE && doubleView != null) {
      return mismatchInLines(doubleView, from, count, first, slope);
    }
    if (step == LINE && buffer instanceof double[] array) {
      return mismatchInLines(array, from, count, first, slope);
    }
    for (int i = 0; i < count; i += step) {
      long expected = first + i * slope;
      if (doubles ? doubleAt(from + i) != (double) expected : byteAt(from + i) != (byte) expected) {
        return i;
      }
    }
    return -1;
  }

  private static void writeLines(DoubleBuffer data, int from, int count, long first) {
    for (int i = 0; i < count; i += LINE) {
      data.put(from + i, (double) (first + i));
    }
  }

  private static void writeLines(double[] data, int from, int count, long first) {
    for (int i = 0; i < count; i += LINE) {
      data[from + i] = (double) (first + i);
    }
  }

  private static int mismatchInLines(
      DoubleBuffer data, int from, int count, long first, long slope) {
    for (int i = 0; i < count; i += LINE) {
      if (data.get(from + i) != (double) (first + i * slope)) {
        return i;
      }
    }
    return -1;
  }

  private static int mismatchInLines(double[] data, int from, int count, long first, long slope) {
    for (int i = 0; i < count; i += LINE) {
      if (data[from + i] != (double) (first + i * slope)) {
        return i;
      }
    }
    return -1;
  }

  private double doubleAt(int index) {
    return buffer instanceof double[] array
        ? array[index]
        : ((ByteBuffer) buffer).getDouble(index * Double.BYTES);
  }

  private byte byteAt(int index) {
    return buffer instanceof byte[] array ? array[index] : ((ByteBuffer) buffer).get(index);
  }
}
