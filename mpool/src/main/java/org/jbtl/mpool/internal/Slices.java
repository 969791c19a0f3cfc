package org.jbtl.mpool.internal;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers how much of a sliced buffer lies before each slice, which a buffer does not tell.
 * Programs slice in their inner loops and seldom reach backwards, so a slice is only appended to a
 * list, and hashed when some slice is looked up. Thread-safe.
 */
public final class Slices {
  private static final int LEAST_ROOM = 256;

  private static final class Note extends WeakReference<Buffer> {
    final long bytesBefore;
    @Nullable Note sameHash;

    Note(Buffer slice, long bytesBefore) {
      super(slice);
      this.bytesBefore = bytesBefore;
    }
  }

  private static final List<Note> NOTES = new ArrayList<>();
  private static @Nullable Note[] table = new Note[LEAST_ROOM];
  private static int hashed;

  private Slices() {}

  /** Notes that {@code slice} starts at element {@code index} of {@code sliced}, and returns it. */
  public static <B extends Buffer> B note(B slice, B sliced, int index) {
    boolean mayBeSlice = sliced.isDirect() || (sliced.hasArray() && sliced.arrayOffset() > 0);
    long before =
        ((long) index << BufferViews.shiftOf(slice))
            + (mayBeSlice ? BufferViews.of(sliced).bytesBefore(sliced) : 0);
    if (before > 0) {
      add(new Note(slice, before));
    }
    return slice;
  }

  /** Returns how far before its index 0 the buffer that {@code buffer} was sliced from begins. */
  static synchronized long bytesBefore(Buffer buffer) {
    for (; hashed < NOTES.size(); hashed++) {
      Note note = NOTES.get(hashed);
      Buffer slice = note.get();
      if (slice != null) {
        note.sameHash = table[bucketOf(slice)];
        table[bucketOf(slice)] = note;
      }
    }
    Note note = table[bucketOf(buffer)];
    while (note != null && !note.refersTo(buffer)) {
      note = note.sameHash;
    }
    return note == null ? 0 : note.bytesBefore;
  }

  private static synchronized void add(Note note) {
    if (NOTES.size() == table.length) {
      NOTES.removeIf(old -> old.refersTo(null));
      table = new Note[Math.max(LEAST_ROOM, 4 * Integer.highestOneBit(NOTES.size()))];
      hashed = 0;
    }
    NOTES.add(note);
  }

  private static int bucketOf(Buffer buffer) {
    return System.identityHashCode(buffer) & (table.length - 1);
  }
}
