package org.jbtl.btl.pcie.internal;

import java.lang.invoke.VarHandle;
import org.jbtl.btl.BtlException;
import org.jbtl.mpool.Span;

/**
 * The receiving end of a FIFO. Messages are read where they lie, and acknowledged a quarter of the
 * FIFO or of the buffers at a time. Each word from the peer is read once, and checked before use.
 */
final class FifoReader {
  /** What {@link #peek} returns when no message has arrived. */
  static final long EMPTY = 0;

  private final AreaLayout layout;
  private final long fifo;
  private final long buffers;
  private final long acknowledgement;
  private final int salt;
  private final int longest;
  private final int messagesPerAcknowledgement;
  private final boolean fenced;
  private final Span message = new Span();
  private long entry;
  private int awaited;
  private int received;
  private int position;
  private int openedEnd;
  private int acknowledged;
  private int acknowledgedPosition;

  FifoReader(
      AreaLayout layout, long localArea, long remoteArea, int salt, boolean fenced, int longest) {
    this.layout = layout;
    this.fifo = localArea + AreaLayout.FIFO;
    this.buffers = localArea + layout.buffers();
    this.acknowledgement = remoteArea + AreaLayout.ACKNOWLEDGEMENT;
    this.salt = salt;
    this.longest = longest;
    this.messagesPerAcknowledgement = Math.max(1, layout.entries() / 4);
    this.fenced = fenced;
    this.entry = fifo;
    this.awaited = AreaLayout.stamp(0, salt);
  }

  /** Returns the header of the next message, or {@link #EMPTY}. */
  long peek() {
    long header = AreaLayout.read(entry);
    return AreaLayout.stampOf(header) == awaited ? header : EMPTY;
  }

  /**
   * Returns the bytes of the message with this header, valid until {@link #consume}.
   *
   * @throws BtlException if its length or its offset is corrupt
   */
  Span open(long header) {
    int length = AreaLayout.lengthOf(header);
    return length <= AreaLayout.INLINE_BYTES
        ? message.wrapAddress(entry + AreaLayout.ENTRY_BODY, length)
        : openBuffer(length);
  }

  /** Moves past the message that was opened. */
  void consume() {
    int count = ++received;
    position = openedEnd;
    awaited = AreaLayout.stamp(count, salt);
    entry = fifo + (long) (count & (layout.entries() - 1)) * AreaLayout.LINE;
    if (count - acknowledged >= messagesPerAcknowledgement
        || position - acknowledgedPosition >= layout.longestMessage()) {
      acknowledge();
    }
  }

  /**
   * Checks the entry that is being polled, since a wrong stamp would otherwise pass for silence.
   *
   * @throws BtlException if it holds neither the next message nor what it held before
   */
  void audit() {
    long header = AreaLayout.read(entry);
    int stamp = AreaLayout.stampOf(header);
    boolean untouched =
        header == AreaLayout.UNUSED_HEADER && received >= 0 && received < layout.entries();
    if (!untouched
        && stamp != awaited
        && stamp != AreaLayout.stamp(received - layout.entries(), salt)) {
      throw corrupt("header 0x" + Long.toHexString(header) + ", which is out of sequence");
    }
  }

  private Span openBuffer(int length) {
    if (length > longest) {
      throw corrupt("length " + length + ", above the limit of " + longest);
    }
    int footprint = AreaLayout.footprint(length);
    int start = layout.place(position, footprint);
    int expected = layout.bufferOffset(start);
    long offset = AreaLayout.read(entry + AreaLayout.ENTRY_BODY);
    if (offset != expected) {
      throw corrupt("buffer offset " + offset + ", where the next buffer is at " + expected);
    }
    openedEnd = start + footprint;
    return message.wrapAddress(buffers + expected, length);
  }

  private void acknowledge() {
    acknowledged = received;
    acknowledgedPosition = position;
    AreaLayout.write(acknowledgement, (long) position << 32 | Integer.toUnsignedLong(received));
    if (fenced) {
      VarHandle.fullFence();
    }
  }

  private BtlException corrupt(String what) {
    return new BtlException(
        BtlException.Reason.PROTOCOL,
        "the FIFO is corrupt: message " + Integer.toUnsignedString(received) + " has " + what);
  }
}
