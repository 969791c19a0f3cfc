package org.jbtl.mpool;

import java.util.List;

/**
 * Copies between one buffer and a list of spans that is read as a single stream. Each span may be
 * of any {@link MemoryKind}. The copies allocate nothing and keep nothing, and any thread may make
 * them.
 */
public final class IoVectors {
  /** A copy failed part of the way. The cause says why. */
  public static final class PartialCopyException extends IllegalStateException {
    private final long copied;

    private PartialCopyException(long copied, RuntimeException cause) {
      super("the copy stopped after " + copied + " bytes: " + cause.getMessage(), cause);
      this.copied = copied;
    }

    /** Returns how many bytes, from the start of the buffer, were copied in full. */
    public long copied() {
      return copied;
    }
  }

  private IoVectors() {}

  /**
   * Fills {@code buffer} from the stream, starting at {@code offset} in it, and returns the number
   * of bytes: fewer than the buffer holds if the stream ends first.
   *
   * @throws PartialCopyException if memory is read-only or freed, or its driver refuses
   */
  public static long gather(List<Span> stream, long offset, Span buffer) {
    return copy(stream, offset, buffer, true);
  }

  /** As {@link #gather}, from {@code buffer} into the stream. */
  public static long scatter(Span buffer, List<Span> stream, long offset) {
    return copy(stream, offset, buffer, false);
  }

  private static long copy(List<Span> stream, long offset, Span buffer, boolean toBuffer) {
    if (offset < 0) {
      throw new IllegalArgumentException("the offset is negative: " + offset);
    }
    long skip = offset;
    long done = 0;
    for (int i = 0; i < stream.size() && done < buffer.size(); i++) {
      Span part = stream.get(i);
      if (skip >= part.size()) {
        skip -= part.size();
        continue;
      }
      long length = Math.min(part.size() - skip, buffer.size() - done);
      try {
        if (toBuffer) {
          Span.copy(part, skip, buffer, done, length);
        } else {
          Span.copy(buffer, done, part, skip, length);
        }
      } catch (IllegalStateException | IllegalArgumentException e) {
        throw new PartialCopyException(done, e);
      }
      skip = 0;
      done += length;
    }
    return done;
  }
}
