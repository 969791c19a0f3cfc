package org.jbtl.mpool.internal;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The system's page size, found without loading JNA, and rounding to it. */
public final class Pages {
  private static final long AT_PAGESZ = 6;
  private static final long USUAL_SIZE = 4096;

  public static final long SIZE = readSize();

  private Pages() {}

  public static long floor(long bytes) {
    return bytes & -SIZE;
  }

  public static long ceil(long bytes) {
    return floor(bytes + SIZE - 1);
  }

  private static long readSize() {
    try (InputStream in = new FileInputStream("/proc/self/auxv")) {
      ByteBuffer pairs = ByteBuffer.wrap(in.readNBytes(4096)).order(ByteOrder.nativeOrder());
      for (int at = 0; at + 2 * Long.BYTES <= pairs.limit(); at += 2 * Long.BYTES) {
        if (pairs.getLong(at) == AT_PAGESZ) {
          return pairs.getLong(at + Long.BYTES);
        }
      }
      return USUAL_SIZE;
    } catch (IOException e) {
      return USUAL_SIZE;
    }
  }
}
