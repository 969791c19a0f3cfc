package org.jbtl.engine.internal.file;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Layout;
import org.jbtl.engine.Direction;
import org.jbtl.engine.internal.datatype.Signature;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.StridedCopy;

/**
 * Moves data between memory and a view, a chunk at a time. Adjacent native memory goes to the
 * system as it is; the rest passes through a staging buffer. One thread uses a mover at a time.
 */
final class Mover implements Layout.RunVisitor {
  private static final int STAGED_CHUNK = 1 << 20;
  private static final int DIRECT_CHUNK = 1 << 30;

  /** Short runs are read with their surroundings, which costs less than a system call for each. */
  private static final int SIEVE_BYTES = 16 * 1024;

  private static final int SHORT_RUN = 1024;

  /** Evenly spaced runs are read this much at a time, if they lie close enough together. */
  private static final int STRIDED_SIEVE_BYTES = 256 * 1024;

  private static final int CLOSE_STRIDE = 8 * 1024;

  private final Storage storage;
  private final ByteBuffer sieve = ByteBuffer.allocateDirect(SIEVE_BYTES);
  private ByteBuffer staging = ByteBuffer.allocateDirect(0);
  private ByteBuffer stridedSieve = staging;
  private long sieveOffset;

  private Direction direction = Direction.READ;
  private ByteBuffer chunk = staging;
  private int moved;
  private boolean atEnd;
  private long runOffset;
  private int runLength;

  Mover(Storage storage) {
    this.storage = storage;
  }

  /** Moves all of {@code data}, or reads until the file ends, and returns the number of bytes. */
  long move(Direction way, View view, long position, Convertor data, Signature signature) {
    boolean direct = data.isContiguous() && data.memory().isNative() && !view.swapsBytes();
    direction = way;
    atEnd = false;
    sieve.limit(0);
    try {
      while (data.remaining() > 0 && !atEnd) {
        if (direct) {
          moveDirectly(view, position, data);
        } else {
          moveStaged(view, position, data, signature);
        }
      }
      return data.position();
    } finally {
      chunk = staging;
      Reference.reachabilityFence(data);
    }
  }

  /** Joins runs that touch, as the last of one tile and the first of the next often do. */
  @Override
  public void visit(long offset, long length) {
    if (offset != runOffset + runLength) {
      flush(true);
      runOffset = offset;
    }
    runLength += (int) length;
  }

  @Override
  public void visitStrided(long offset, long length, long stride, long count) {
    long done = 0;
    if (direction == Direction.READ && stride > length && stride <= CLOSE_STRIDE) {
      flush(true);
      done = siftStrided(offset, length, stride, count);
    }
    for (; done < count && !atEnd; done++) {
      visit(offset + done * stride, length);
    }
  }

  /** Returns how many of the runs it has read; the rest meet the end of the file. */
  private long siftStrided(long offset, long length, long stride, long count) {
    if (stridedSieve.capacity() == 0) {
      stridedSieve = ByteBuffer.allocateDirect(STRIDED_SIEVE_BYTES);
    }
    long done = 0;
    while (done < count && !atEnd) {
      long wanted = Math.min(count - done, STRIDED_SIEVE_BYTES / stride);
      int read =
          storage.read(
              stridedSieve.clear().limit((int) ((wanted - 1) * stride + length)),
              offset + done * stride);
      long whole = (read + stride - length) / stride;
      StridedCopy.strided(
          true,
          null,
          Span.of(stridedSieve).address(),
          length,
          stride,
          whole,
          Span.of(chunk).address() + moved,
          length);
      moved += (int) (whole * length);
      done += whole;
      if (whole < wanted) {
        break;
      }
    }
    return done;
  }

  private void moveDirectly(View view, long start, Convertor data) {
    long done = data.position();
    int length = (int) Math.min(DIRECT_CHUNK, data.remaining());
    chunk = data.memory().segment().asSlice(done, length).asByteBuffer();
    data.seek(done + moveChunk(view, start + done, length));
  }

  private void moveStaged(View view, long start, Convertor data, Signature signature) {
    long done = data.position();
    int length = (int) Math.min(STAGED_CHUNK, data.remaining());
    if (staging.capacity() < length) {
      staging = ByteBuffer.allocateDirect(Math.min(STAGED_CHUNK, 2 * length));
    }
    chunk = staging;
    Span staged = Span.of(staging);
    if (direction == Direction.WRITE) {
      data.pack(staged, 0, length);
      int ready = view.swapsBytes() ? swap(signature, done, length) : length;
      data.seek(done + moveChunk(view, start + done, ready));
    } else {
      int read = moveChunk(view, start + done, length);
      data.unpack(staged, 0, view.swapsBytes() ? swap(signature, done, read) : read);
    }
  }

  private int moveChunk(View view, long position, int length) {
    moved = 0;
    runLength = 0;
    view.forEachRun(position, length, this);
    flush(false);
    return moved;
  }

  private void flush(boolean moreFollow) {
    int length = runLength;
    runLength = 0;
    if (length == 0 || atEnd) {
      return;
    }
    chunk.limit(moved + length).position(moved);
    if (direction == Direction.WRITE) {
      storage.write(chunk, runOffset);
      moved += length;
    } else {
      int read = moreFollow && length < SHORT_RUN ? sift(length) : storage.read(chunk, runOffset);
      moved += read;
      atEnd = read < length;
    }
  }

  private int sift(int length) {
    if (runOffset < sieveOffset || runOffset + length > sieveOffset + sieve.limit()) {
      sieveOffset = runOffset;
      storage.read(sieve.clear(), sieveOffset);
      sieve.flip();
    }
    int from = (int) (runOffset - sieveOffset);
    int available = Math.min(length, sieve.limit() - from);
    chunk.put(moved, sieve, from, available);
    return available;
  }

  /** Reverses each whole number in the staging buffer, and returns where the last one ends. */
  private int swap(Signature signature, long position, int length) {
    ByteBuffer bytes = staging.clear().order(ByteOrder.nativeOrder());
    int at = 0;
    while (at < length) {
      Signature.Numbers numbers = signature.numbersAt(position + at);
      int width = numbers.width();
      int end = at + (int) Math.min(numbers.length(), length - at) / width * width;
      if (end == at) {
        break;
      }
      for (; width > 1 && at < end; at += width) {
        switch (width) {
          case Short.BYTES -> bytes.putShort(at, Short.reverseBytes(bytes.getShort(at)));
          case Integer.BYTES -> bytes.putInt(at, Integer.reverseBytes(bytes.getInt(at)));
          default -> bytes.putLong(at, Long.reverseBytes(bytes.getLong(at)));
        }
      }
      at = end;
    }
    return at;
  }
}
