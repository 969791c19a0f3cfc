package org.jbtl.btl.xpmem.internal.copy;

/**
 * How one contiguous copy is cut, and which chunk a rank copies next. The lower rank always works
 * from the front and the higher from the back, whichever began the transfer: over repeated
 * exchanges each half of both buffers then stays in one core's cache.
 */
final class Chunks {
  private static final int CACHE_LINE = 64;

  private final boolean fromFront;
  private long length;
  private long size;
  private int count;
  private int taken;

  Chunks(boolean fromFront) {
    this.fromFront = fromFront;
  }

  /**
   * Returns the size that cuts {@code length} into equal halves of chunks of about {@code most}.
   */
  static long evenSize(long length, long most) {
    long pairs = length <= 2 * most ? 1 : Math.ceilDiv(length, 2 * most);
    long half = pairs == 1 ? (length + 1) >> 1 : Math.ceilDiv(length, 2 * pairs);
    return (half + CACHE_LINE - 1) & -CACHE_LINE;
  }

  void cut(long wholeLength, long chunkSize) {
    length = wholeLength;
    size = chunkSize;
    count = (int) Math.ceilDiv(wholeLength, chunkSize);
    taken = 0;
  }

  int count() {
    return count;
  }

  /** Returns how many chunks this rank has taken. */
  int taken() {
    return taken;
  }

  /** Counts chunks as taken that will not be copied. */
  void skip(int chunks) {
    taken += chunks;
  }

  /** Takes this rank's next chunk and returns its offset. */
  long next() {
    int index = fromFront ? taken : count - 1 - taken;
    taken++;
    return index * size;
  }

  long lengthAt(long offset) {
    return Math.min(size, length - offset);
  }
}
