package org.jbtl.engine.internal.object;

import static org.jbtl.engine.internal.object.Parcel.wordAt;

import java.nio.ByteBuffer;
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
    int enclosed = fits(index.length) ? index.length : 0;
    return ByteBuffer.allocate(HEADER + enclosed)
        .putInt(MARK)
        .putInt(items)
        .putInt(ticket)
        .putInt(index.length)
        .put(index, 0, enclosed)
        .array();
  }

  /** Returns how many items the sender has named, or -1 if this message is no envelope. */
  public static int itemsIn(Span message) {
    byte[] header = new byte[HEADER];
    Span.copy(message, 0, Span.of(header), 0, Math.min(HEADER, message.size()));
    return itemsIn(header, message.size());
  }

  static int itemsIn(byte[] bytes, long length) {
    return length >= HEADER && length <= LONGEST && wordAt(bytes, 0) == MARK
        ? wordAt(bytes, ITEMS)
        : -1;
  }

  static int ticketIn(byte[] envelope) {
    return wordAt(envelope, TICKET);
  }

  static int indexLengthIn(byte[] envelope) {
    return wordAt(envelope, LENGTH);
  }

  static boolean fits(int indexLength) {
    return indexLength <= LONGEST - HEADER;
  }
}
