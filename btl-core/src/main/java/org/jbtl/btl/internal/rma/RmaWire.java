package org.jbtl.btl.internal.rma;

import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Span;

/**
 * The messages of RMA over messages. The version that ranks compare at start-up covers them.
 *
 * <pre>
 * header    0 entry (4)   4 detail (4)   8 value
 * request   header       16 argument    24 one to four ranges, then data or keys
 * range     0 key slot    8 key secret  16 offset   24 length
 * </pre>
 *
 * <p>The initiator numbers its unfinished requests with entries, and the target mirrors them, so
 * the target never runs out. A request's detail holds the range count, {@link #HAS_DATA} and the
 * atomic operation; its value is the completion data or the operand; its argument is the first
 * credit or the expected word. A credit is the position up to which data may be sent.
 */
public final class RmaWire {
  // From the initiator, requests:
  static final int EAGER_WRITE = 240;
  public static final int LONG_WRITE = 241;
  static final int WRITE_BY_READ = 242;
  static final int READ = 243;
  static final int ATOMIC = 244;
  static final int INJECT = 245;

  // From the initiator, a header, whose value is the position, the credit or the completion data:
  static final int WRITE_DATA = 246;
  static final int READ_CREDIT = 247;
  static final int CANCEL = 248;
  static final int FLUSH = 249;
  static final int REMOTE_DATA = 250;

  // From the target, a header; the detail of DONE is a status and its value the fetched word:
  static final int READ_DATA = 251;
  static final int WRITE_CREDIT = 252;
  static final int DONE = 253;

  // Tag 254 is left to transports, for messages that they do not deliver.
  public static final int FIRST_TAG = EAGER_WRITE;
  public static final int LAST_TAG = DONE;

  public static final int MAX_ENTRIES = 1024;

  static final int ENTRY = 0;
  static final int DETAIL = 4;
  static final int VALUE = 8;
  public static final int HEADER = 16;
  static final int ARGUMENT = 16;

  static final int KEY_SLOT = 0;
  static final int KEY_SECRET = 8;
  static final int OFFSET = 16;
  static final int LENGTH = 24;

  static final int COUNT_MASK = 0xFF;
  static final int HAS_DATA = 0x100;
  static final int OPERATION_SHIFT = 16;

  static final int ACCEPTED = 0;
  static final int REFUSED = 1;

  private static final int RANGES = 24;
  private static final int RANGE = 32;

  private RmaWire() {}

  /** Returns where a request's range starts, or with the range count, where the ranges end. */
  static int range(int index) {
    return RANGES + index * RANGE;
  }

  static Span putHeader(Span message, int entry, int detail, long value) {
    return message.putInt(ENTRY, entry).putInt(DETAIL, detail).putLong(VALUE, value);
  }

  static void putRange(Span message, int index, RemoteKey key, long offset, long length) {
    int at = range(index);
    message.putInt(at + KEY_SLOT, key.slot()).putInt(at + KEY_SLOT + Integer.BYTES, 0);
    message.putLong(at + KEY_SECRET, key.secret());
    message.putLong(at + OFFSET, offset).putLong(at + LENGTH, length);
  }

  /** Fails the endpoint, by way of the dispatcher, unless a peer's message is well formed. */
  static void expect(boolean wellFormed, String otherwise) {
    if (!wellFormed) {
      throw new BtlException(BtlException.Reason.PROTOCOL, "the peer sent " + otherwise);
    }
  }
}
