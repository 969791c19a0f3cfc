package org.jbtl.cli.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.MPI;

/**
 * A workload's memory, of doubles or of bytes. Element {@code i} of a run holds {@code first + i *
 * slope}.
 */
final class Data {
  /** What MPI is given. */
  final Object buffer;

  private final boolean doubles;

  Data(BufferKind kind, long count, boolean doubles) {
    int bytes = Math.toIntExact(doubles ? count * Double.BYTES : count);
    this.doubles = doubles;
    buffer =
        switch (kind) {
          case POOLED -> MPI.newByteBuffer(bytes);
          case DIRECT -> ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
          case ARRAY -> doubles ? new double[(int) count] : new byte[bytes];
        };
  }

  void write(int from, int count, int step, long first) {
    if (buffer instanceof double[] array) {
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
    for (int i = 0; i < count; i += step) {
      long expected = first + i * slope;
      if (doubles ? doubleAt(from + i) != (double) expected : byteAt(from + i) != (byte) expected) {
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
