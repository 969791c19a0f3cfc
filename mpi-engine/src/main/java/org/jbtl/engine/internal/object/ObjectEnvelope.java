package org.jbtl.engine.internal.object;

import org.jbtl.mpool.Span;

/**
 * The one message of an object that a program's receive matches. Whatever does not fit follows on a
 * channel of its own, under the ticket as tag.
 *
 * <pre>
 * mark 4 | items 4 | ticket 4 | length of the parcel's index 4 | the index, if it fits
 * </pre>
 */
public final class ObjectEnvelope {
  static final int LONGEST = 1024;
  static final int HEADER = 16;

  private static final int MARK = 0x4f62_6a31;
  private static final int ITEMS = 4;
  private static final int TICKET = 8;
  private static final int LENGTH = 12;

  private ObjectEnvelope() {}

  static byte[] of(int items, int ticket, byte[] index) {
    boolean fits = fits(index.length);
    byte[] bytes = new byte[HEADER + (fits ? index.length : 0)];
    Span.of(bytes)
        .putInt(0, MARK)
        .putInt(ITEMS, items)
        .putInt(TICKET, ticket)
        .putInt(LENGTH, index.length);
    System.arraycopy(index, 0, bytes, HEADER, bytes.length - HEADER);
    return bytes;
  }

  /** Returns how many items the sender has named, or -1 if these bytes are no envelope. */
  public static int itemsIn(Span bytes, long length) {
    return length >= HEADER && length <= LONGEST && bytes.getInt(0) == MARK
        ? bytes.getInt(ITEMS)
        : -1;
  }

  static int ticketIn(Span envelope) {
    return envelope.getInt(TICKET);
  }

  static int indexLengthIn(Span envelope) {
    return envelope.getInt(LENGTH);
  }

  static boolean fits(int indexLength) {
    return indexLength <= LONGEST - HEADER;
  }
}
