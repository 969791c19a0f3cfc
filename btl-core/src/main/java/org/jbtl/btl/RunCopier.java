package org.jbtl.btl;

import java.lang.foreign.Arena;
import java.lang.ref.Reference;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.StridedCopy;

/**
 * The part of a {@link Convertor} that data with gaps needs. It checks once for each fragment, and
 * then runs the loops of {@link StridedCopy}. Memory that those cannot reach goes run by run.
 */
final class RunCopier implements Layout.RunVisitor {
  private static final int STAGING_BYTES = 16 * 1024;
  private static final ThreadLocal<Span> STAGING = new ThreadLocal<>();

  private final Span packed = new Span();
  private final Span scattered = new Span();
  private Layout layout = Layout.contiguous(0);
  private long origin;
  private long stride;
  private long cursor;
  private boolean packing;

  void describe(Layout item, long firstOrigin, long itemStride) {
    layout = item;
    origin = firstOrigin;
    stride = itemStride;
  }

  void describeLike(RunCopier other) {
    describe(other.layout, other.origin, other.stride);
  }

  /**
   * Moves {@code length} bytes of the stream from {@code position}, which the caller has checked.
   */
  void move(boolean toPacked, Span memory, long position, Span other, long offset, long length) {
    Span target = toPacked ? other : memory;
    packed.wrap(other, offset, length);
    packing = toPacked;
    try {
      scattered.wrap(memory, 0, memory.size()).retain();
      packed.retain();
      if (length == 0
          || target.isReadOnly()
          || !StridedCopy.reaches(memory, layout.bits | origin | stride | position | length)) {
        cursor = 0;
        layout.forEachRun(origin, stride, position, length, this);
      } else if (packed.isNative()) {
        layout.copy(this, memory.address() + origin, stride, position, length, packed.address());
      } else {
        moveStaged(position, length);
      }
    } finally {
      scattered.clear();
      packed.clear();
      Reference.reachabilityFence(memory);
      Reference.reachabilityFence(other);
    }
  }

  @Override
  public void visit(long offset, long length) {
    if (packing) {
      Span.copy(scattered, offset, packed, cursor, length);
    } else {
      Span.copy(packed, cursor, scattered, offset, length);
    }
    cursor += length;
  }

  void strided(long at, long length, long step, long count, long address, long packedStep) {
    StridedCopy.strided(packing, scattered.array(), at, length, step, count, address, packedStep);
  }

  void indexed(long at, long[] offsets, long[] positions, int first, int end, long address) {
    StridedCopy.indexed(packing, scattered.array(), at, offsets, positions, first, end, address);
  }

  private void moveStaged(long position, long length) {
    Span staging = STAGING.get();
    if (staging == null) {
      staging = Span.of(Arena.ofAuto().allocate(STAGING_BYTES, Long.BYTES));
      STAGING.set(staging);
    }
    for (long done = 0; done < length; done += STAGING_BYTES) {
      long piece = Math.min(STAGING_BYTES, length - done);
      if (!packing) {
        Span.copy(packed, done, staging, 0, piece);
      }
      layout.copy(
          this, scattered.address() + origin, stride, position + done, piece, staging.address());
      if (packing) {
        Span.copy(staging, 0, packed, done, piece);
      }
    }
  }
}
