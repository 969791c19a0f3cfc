package org.jbtl.mpool.internal;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * Unguessable numbers from the kernel, fetched in batches. {@code SecureRandom} would cost tens of
 * milliseconds to start and an allocation for each number. An instance serves one thread at a time.
 */
public final class Entropy {
  private static final InputStream KERNEL = openKernel();

  private final ByteBuffer batch = ByteBuffer.allocate(4096).limit(0);

  /** Returns {@code count} fresh bytes. Any thread may call this. */
  public static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    fill(bytes);
    return bytes;
  }

  public long nextLong() {
    if (!batch.hasRemaining()) {
      refill();
    }
    return batch.getLong();
  }

  @SuppressWarnings("ByteBufferBackingArray") // the buffer is ours and starts at index 0
  private void refill() {
    fill(batch.array());
    batch.clear();
  }

  private static void fill(byte[] bytes) {
    try {
      KERNEL.readNBytes(bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputStream openKernel() {
    try {
      return new FileInputStream("/dev/urandom");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
