package org.jbtl.mpool.internal;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** What the kernel told this process at its start: {@code getauxval}, without loading JNA. */
public final class AuxiliaryVector {
  public static final int PROGRAM_HEADERS = 3;
  public static final int PROGRAM_HEADER_COUNT = 5;
  public static final int PAGE_SIZE = 6;

  private static final ByteBuffer PAIRS = ByteBuffer.wrap(read()).order(ByteOrder.nativeOrder());

  private AuxiliaryVector() {}

  public static long get(int type, long otherwise) {
    for (int at = 0; at + 2 * Long.BYTES <= PAIRS.limit(); at += 2 * Long.BYTES) {
      if (PAIRS.getLong(at) == type) {
        return PAIRS.getLong(at + Long.BYTES);
      }
    }
    return otherwise;
  }

  private static byte[] read() {
    try (InputStream in = new FileInputStream("/proc/self/auxv")) {
      return in.readNBytes(4096);
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
