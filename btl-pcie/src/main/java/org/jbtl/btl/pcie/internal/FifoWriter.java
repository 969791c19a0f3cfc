package org.jbtl.btl.pcie.internal;

import java.lang.invoke.VarHandle;
import org.jbtl.btl.BtlException;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a FIFO. Messages are written straight into the peer's area, and its
 * acknowledgement is read only when room runs out. Counts wrap around, and are compared by
 * difference.
 */
final class FifoWriter {
  private final AreaLayout layout;
  private final long fifo;
  private final long buffers;
  private final long acknowledgement;
  private final int entries;
  private final int salt;
  private final boolean fenced;
  private final Span room = new Span();
  private int sent;
  private int position;
  private int returned;
  private int returnedPosition;
  private long claimedEntry;
  private long claimedHeader;
  private int claimedEnd;

  FifoWriter(AreaLayout layout, long localArea, long remoteArea, int salt, boolean fenced) {
    this.layout = layout;
    this.fifo = remoteArea + AreaLayout.FIFO;
    this.buffers = remoteArea + layout.buffers();
    this.acknowledgement = localArea + AreaLayout.ACKNOWLEDGEMENT;
    this.entries = layout.entries();
    this.salt = salt;
    this.fenced = fenced;
  }

  /**
   * Returns room for a message, or null if the FIFO is full or no buffer is free.
   *
   * @throws BtlException if the acknowledgement is corrupt
   */
  @Nullable Span claim(int tag, int length) {
    if (sent - returned == entries && !reclaim(position)) {
      return null;
    }
    claimedEntry = fifo + (long) (sent & (entries - 1)) * AreaLayout.LINE;
    claimedHeader = AreaLayout.header(AreaLayout.stamp(sent, salt), tag, length);
    if (length > AreaLayout.INLINE_BYTES) {
      return claimBuffer(length);
    }
    claimedEnd = position;
    return room.wrapAddress(claimedEntry + AreaLayout.ENTRY_BODY, length);
  }

  /** Announces the message that was claimed last. */
  void publish() {
    // The peer polls the entry, so it is touched only now that the buffer is full.
    if (claimedEnd != position) {
      AreaLayout.write(claimedEntry + AreaLayout.ENTRY_BODY, room.address() - buffers);
      position = claimedEnd;
    }
    fence();
    AreaLayout.write(claimedEntry, claimedHeader);
    fence();
    sent++;
  }

  private @Nullable Span claimBuffer(int length) {
    int footprint = AreaLayout.footprint(length);
    int start = layout.place(position, footprint);
    claimedEnd = start + footprint;
    return hasRoom(claimedEnd) || reclaim(claimedEnd)
        ? room.wrapAddress(buffers + layout.bufferOffset(start), length)
        : null;
  }

  private boolean hasRoom(int end) {
    return sent - returned < entries && end - returnedPosition <= layout.bufferBytes();
  }

  private boolean reclaim(int end) {
    long word = AreaLayout.read(acknowledgement);
    int messages = (int) word;
    int bytes = (int) (word >>> 32);
    if (Integer.compareUnsigned(messages - returned, sent - returned) > 0
        || Integer.compareUnsigned(bytes - returnedPosition, position - returnedPosition) > 0) {
      throw new BtlException(
          BtlException.Reason.PROTOCOL,
          "the acknowledgement 0x" + Long.toHexString(word) + " returns what is not in flight");
    }
    returned = messages;
    returnedPosition = bytes;
    return hasRoom(end);
  }

  private void fence() {
    if (fenced) {
      VarHandle.fullFence();
    }
  }
}
