package org.jbtl.cli.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import mpi.MPI;

/** Where a benchmark's data lies. */
enum BufferKind {
  POOLED,
  DIRECT,
  ARRAY;

  /** Returns memory for {@code bytes}; an array of doubles if they are to be added up. */
  Object allocate(int bytes, boolean doubles) {
    return switch (this) {
      case POOLED -> MPI.newByteBuffer(bytes);
      case DIRECT -> ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
      case ARRAY -> doubles ? new double[bytes / Double.BYTES] : new byte[bytes];
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
