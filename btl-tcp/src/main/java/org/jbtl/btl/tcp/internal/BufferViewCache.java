package org.jbtl.btl.tcp.internal;

import java.nio.ByteBuffer;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Shows any native memory to a channel without allocating. Channels take only buffers, so this
 * keeps a few that each span two gibibytes of addresses, and moves their position and limit. One
 * thread uses it at a time, and vouches that the memory is alive.
 */
final class BufferViewCache {
  private static final int STEP_BITS = 30;
  private static final int WIDTH = Integer.MAX_VALUE - 16;
  private static final int SLOTS = 64;

  private final long[] steps = new long[SLOTS];
  private final @Nullable ByteBuffer[] buffers = new ByteBuffer[SLOTS];
  private int victim;

  /** Returns a buffer whose remaining bytes are those given, until the next call. */
  ByteBuffer over(long address, int length) {
    long step = address >>> STEP_BITS;
    int offset = (int) (address - (step << STEP_BITS));
    return find(step).limit(offset + length).position(offset);
  }

  private ByteBuffer find(long step) {
    for (int i = 0; i < SLOTS; i++) {
      ByteBuffer buffer = buffers[i];
      if (buffer != null && steps[i] == step) {
        return buffer;
      }
    }
    ByteBuffer buffer = Raw.ALL.asSlice(step << STEP_BITS, WIDTH).asByteBuffer();
    steps[victim] = step;
    buffers[victim] = buffer;
    victim = (victim + 1) % SLOTS;
    return buffer;
  }
}
