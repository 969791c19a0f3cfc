package org.jbtl.engine.internal.object;

import static org.jbtl.engine.internal.object.Parcel.wordAt;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jbtl.mpool.Span;

/**
 * The one message of an object that a program's receive matches. It holds a short parcel whole. The
 * index and arrays of any other follow on a channel of their own, under the ticket as tag.
 *
 * <pre>
 * WHOLE 4    | items 4 | the parcel's index
 * IN_PARTS 4 | items 4 | ticket 4 | length of the parcel's index 4
 * </pre>
 */
public final class ObjectEnvelope {
  static final int LONGEST = 1024;

  private static final int WHOLE = 0x4f62_6a31;
  private static final int IN_PARTS = 0x4f62_6a32;
  private static final int ITEMS = 4;
  private static final int BODY = 8;
  private static final int INDEX_LENGTH = 12;
  private static final int SHORTEST = 16;

  private ObjectEnvelope() {}

  static boolean holds(Parcel parcel) {
    return parcel.arrays().isEmpty() && parcel.index().length <= LONGEST - BODY;
  }

  static byte[] whole(int items, byte[] index) {
    return ByteBuffer.allocate(BODY + index.length).putInt(WHOLE).putInt(items).put(index).array();
  }

  static byte[] announcing(int items, int ticket, byte[] index) {
    return ByteBuffer.allocate(SHORTEST)
        .putInt(IN_PARTS)
        .putInt(items)
        .putInt(ticket)
        .putInt(index.length)
        .array();
  }

  /** Returns how many items the sender has named, or -1 if this message is no envelope. */
  public static int itemsIn(Span message) {
    byte[] header = new byte[BODY];
    Span.copy(message, 0, Span.of(header), 0, Math.min(BODY, message.size()));
    return itemsIn(header, message.size());
  }

  static int itemsIn(byte[] bytes, long length) {
    return length >= SHORTEST
            && length <= LONGEST
            && (isWhole(bytes) || wordAt(bytes, 0) == IN_PARTS)
        ? wordAt(bytes, ITEMS)
        : -1;
  }

  static boolean isWhole(byte[] envelope) {
    return wordAt(envelope, 0) == WHOLE;
  }

  static byte[] indexIn(byte[] envelope, int length) {
    return Arrays.copyOfRange(envelope, BODY, length);
  }

  static int ticketIn(byte[] envelope) {
    return wordAt(envelope, BODY);
  }

  static int indexLengthIn(byte[] envelope) {
    return wordAt(envelope, INDEX_LENGTH);
  }
}
