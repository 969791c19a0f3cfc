package org.jbtl.engine.internal.datatype;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import org.jbtl.btl.Layout;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.StridedCopy;

/**
 * Runs of bytes in a form that can be sent to the rank that owns the memory. Reusable.
 *
 * <pre>
 * entry: offset 8 | length 8 | stride 8 | count 8
 * </pre>
 */
public final class RunList implements Layout.RunVisitor {
  public static final int ENTRY_BYTES = 32;

  private static final int OFFSET = 0;
  private static final int LENGTH = 1;
  private static final int STRIDE = 2;
  private static final int COUNT = 3;
  private static final int WORDS = 4;

  private final Span view = new Span();
  private long[] words = new long[4 * WORDS];
  private int used;

  public RunList clear() {
    used = 0;
    return this;
  }

  public int entries() {
    return used / WORDS;
  }

  /** Returns whether the list is one run, which then starts at {@link #firstOffset}. */
  public boolean isOneRun() {
    return used == WORDS && words[COUNT] == 1;
  }

  public long firstOffset() {
    return words[OFFSET];
  }

  @Override
  public void visit(long offset, long length) {
    int last = used - WORDS;
    if (last >= 0
        && words[last + COUNT] == 1
        && offset == words[last + OFFSET] + words[last + LENGTH]) {
      words[last + LENGTH] += length;
    } else if (last >= 0 && length == words[last + LENGTH] && words[last + COUNT] == 1) {
      words[last + STRIDE] = offset - words[last + OFFSET];
      words[last + COUNT] = 2;
    } else if (last >= 0
        && length == words[last + LENGTH]
        && offset == words[last + OFFSET] + words[last + COUNT] * words[last + STRIDE]) {
      words[last + COUNT]++;
    } else {
      visitStrided(offset, length, 0, 1);
    }
  }

  @Override
  public void visitStrided(long offset, long length, long stride, long count) {
    reserve(used + WORDS);
    words[used + OFFSET] = offset;
    words[used + LENGTH] = length;
    words[used + STRIDE] = stride;
    words[used + COUNT] = count;
    used += WORDS;
  }

  public void writeTo(Span message, long at) {
    Span.copy(view.wrap(words), 0, message, at, (long) used * Long.BYTES);
  }

  /**
   * Becomes the list that a peer sent, and returns the bytes in its runs; or -1 unless they all lie
   * from {@code low} to before {@code high}.
   */
  public long readFrom(Span message, long at, int entries, long low, long high) {
    reserve(entries * WORDS);
    used = entries * WORDS;
    Span.copy(message, at, view.wrap(words), 0, (long) used * Long.BYTES);
    long bytes = 0;
    try {
      for (int i = 0; i < used; i += WORDS) {
        long first = words[i + OFFSET];
        long last =
            Math.addExact(first, Math.multiplyExact(words[i + COUNT] - 1, words[i + STRIDE]));
        if (words[i + LENGTH] <= 0
            || words[i + COUNT] <= 0
            || Math.min(first, last) < low
            || Math.addExact(Math.max(first, last), words[i + LENGTH]) > high) {
          return -1;
        }
        bytes = Math.addExact(bytes, Math.multiplyExact(words[i + LENGTH], words[i + COUNT]));
      }
    } catch (ArithmeticException overflow) {
      return -1;
    }
    return bytes;
  }

  /**
   * Copies the runs to or from {@code packed}, which is native memory. Both memories are retained,
   * and hold the runs when {@code origin} is added to the offsets.
   */
  public void copy(boolean packing, Span memory, long origin, Span packed, long packedAt) {
    try {
      long cursor = packedAt;
      for (int i = 0; i < used; i += WORDS) {
        long at = origin + words[i + OFFSET];
        long length = words[i + LENGTH];
        long stride = words[i + STRIDE];
        long count = words[i + COUNT];
        long last = at + (count - 1) * stride;
        Objects.checkFromToIndex(Math.min(at, last), Math.max(at, last) + length, memory.size());
        Objects.checkFromIndexSize(cursor, count * length, packed.size());
        if (StridedCopy.reaches(memory, at | length | stride)) {
          StridedCopy.strided(
              packing,
              memory.array(),
              memory.address() + at,
              length,
              stride,
              count,
              packed.address() + cursor,
              length);
        } else {
          for (long k = 0; k < count; k++) {
            if (packing) {
              Span.copy(memory, at + k * stride, packed, cursor + k * length, length);
            } else {
              Span.copy(packed, cursor + k * length, memory, at + k * stride, length);
            }
          }
        }
        cursor += count * length;
      }
    } finally {
      Reference.reachabilityFence(memory);
      Reference.reachabilityFence(packed);
    }
  }

  private void reserve(int length) {
    if (length > words.length) {
      words = Arrays.copyOf(words, Math.max(length, 2 * words.length));
    }
  }
}
