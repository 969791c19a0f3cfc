package org.jbtl.btl.internal.rma;

import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Registration;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One side of one operation that is carried in messages: its memory, seen as a stream, and the
 * credit window under which that stream is sent or received. It is reused for each operation.
 */
abstract sealed class RmaExchange implements Completion permits RmaRequest, RmaService {
  /** How far {@link #step} got. */
  enum Step {
    /** Nothing is to be sent until something else happens. */
    RESTING,
    /** There is more to send, after others have had their turn. */
    MORE,
    /** The transport pushed back. */
    BLOCKED
  }

  private static final int PIECES_PER_STEP = 8;
  private static final int MAX_LENT = 8;

  final RmaChannel channel;
  final Endpoint endpoint;
  final int entry;
  final Span[] ranges = new Span[Transfer.MAX_RANGES];
  private final Span place = new Span();
  int rangeCount;
  long length;
  long position;

  /** The position up to which the receiver has allowed data. */
  long credit;

  /** Fragments that the transport is still sending from this side's memory. */
  int lent;

  /** Why this side's memory could not be read or written. */
  @Nullable RuntimeException memoryFailure;

  boolean queued;

  /** The range in which {@link #locate} found its position. */
  private int located;

  RmaExchange(RmaChannel channel, int entry) {
    this.channel = channel;
    this.endpoint = channel.endpoint;
    this.entry = entry;
    for (int i = 0; i < ranges.length; i++) {
      ranges[i] = new Span();
    }
  }

  /** Sends what is due. */
  abstract Step step();

  /** Returns whether data from the peer is awaited and may be written now. */
  abstract boolean isReceiving();

  /** Takes a data message from the peer. */
  abstract void onData(Span message);

  /** Runs after the position has moved past data from the peer. */
  abstract void onAdvance();

  /** Returns the registration behind a range, or null if the memory is an initiator's own. */
  abstract @Nullable Registration registration(int range);

  /** Learns that the transport has finished with a lent fragment. */
  @Override
  public final void onComplete(@Nullable BtlException failure) {
    lent--;
    if (failure != null) {
      endpoint.fail(Reason.DRIVER, "part of a put or get could not be sent", failure);
    }
    channel.wake(this);
  }

  final void addRange(Span memory, long offset, long size) {
    ranges[rangeCount++].wrap(memory, offset, size);
    length += size;
  }

  final void clearRanges() {
    for (int i = 0; i < rangeCount; i++) {
      ranges[i].clear();
    }
    place.clear();
    rangeCount = 0;
    length = 0;
    position = 0;
    credit = 0;
    memoryFailure = null;
  }

  /** Copies between the stream at its position, which stays, and a message; false on failure. */
  final boolean copy(Span message, long at, long count, boolean intoMessage) {
    try {
      for (long done = 0; done < count; ) {
        long offset = locate(position + done);
        Span range = ranges[located];
        long piece = Math.min(count - done, range.size() - offset);
        if (intoMessage) {
          Span.copy(range, offset, message, at + done, piece);
        } else {
          Span.copy(message, at + done, range, offset, piece);
        }
        done += piece;
      }
      return true;
    } catch (RuntimeException e) { // a device that refused
      memoryFailure = e;
      return false;
    }
  }

  /** Sends data as far as the credit allows. It stops early if {@link #memoryFailure} arises. */
  final Step stream(int tag) {
    for (int i = 0; i < PIECES_PER_STEP; i++) {
      if (position == credit || lent == MAX_LENT || memoryFailure != null) {
        return Step.RESTING;
      }
      if (channel.host.isObstructed(endpoint)) {
        return Step.BLOCKED;
      }
      int piece = (int) Math.min(credit - position, channel.protocols.pieceLength);
      if (!lend(tag, piece)) {
        Span room = channel.claim(tag, RmaWire.HEADER + piece);
        if (room == null) {
          return Step.BLOCKED;
        }
        if (!copy(RmaWire.putHeader(room, entry, 0, position), RmaWire.HEADER, piece, true)) {
          endpoint.abandon();
          return Step.RESTING;
        }
        position += piece;
        endpoint.commit();
      }
    }
    return Step.MORE;
  }

  final void takeCredit(long granted) {
    RmaWire.expect(granted > credit && granted <= length, "a credit outside the transfer");
    credit = granted;
  }

  /** Returns whether half of the window has been used and the sender will need more. */
  final boolean owesCredit() {
    return credit < length && credit - position <= channel.protocols.window / 2;
  }

  final Step grantCredit(int tag) {
    if (owesCredit()) {
      long granted = Math.min(length, position + channel.protocols.window);
      if (!channel.sendHeader(tag, entry, 0, granted)) {
        return Step.BLOCKED;
      }
      credit = granted;
      endpoint.counters().increment(RmaCounters.CREDITS);
    }
    return Step.RESTING;
  }

  /** Copies a data message into the stream, or drops it if the memory has failed. */
  final void receive(Span message) {
    long count = message.size() - RmaWire.HEADER;
    RmaWire.expect(isNext(message, count), "data out of order or beyond its credit");
    if (memoryFailure == null) {
      copy(message, RmaWire.HEADER, count, false);
    }
    position += count;
    onAdvance();
  }

  /** Returns where the body of a data message belongs, if it can go there directly. */
  final @Nullable Span place(Span header, int count) {
    if (!isReceiving() || !isNext(header, count) || memoryFailure != null) {
      return null;
    }
    long offset = locate(position);
    Span range = ranges[located];
    if (!range.isNative() || range.size() - offset < count) {
      return null;
    }
    channel.beginPlacing(this, borrow(located), count);
    return place.wrap(range, offset, count);
  }

  final void onPlaced(int count) {
    endpoint.counters().add(RmaCounters.BYTES_PLACED, count);
    position += count;
    onAdvance();
  }

  private boolean isNext(Span header, long count) {
    return header.getLong(RmaWire.VALUE) == position && count > 0 && count <= credit - position;
  }

  /** Sends the next piece from where it lies, if that is possible and worth while. */
  private boolean lend(int tag, int piece) {
    long offset = locate(position);
    int index = located;
    long run = Math.min(piece, ranges[index].size() - offset);
    if (run < channel.protocols.inPlaceThreshold || !ranges[index].isNative()) {
      return false;
    }
    Fragment fragment = endpoint.module().allocate(RmaWire.HEADER);
    if (fragment == null) {
      return false; // waiting could deadlock, as the program may hold every fragment
    }
    RmaWire.putHeader(fragment.data(), entry, 0, position);
    fragment.body().wrap(ranges[index], offset, run);

    lent++;
    position += run;
    endpoint.counters().add(RmaCounters.BYTES_IN_PLACE, run);
    channel.host.send(endpoint, tag, fragment, borrow(index), this);
    return true;
  }

  private @Nullable Registration borrow(int range) {
    Registration registration = registration(range);
    if (registration != null) {
      channel.host.noteLent(registration);
    }
    return registration;
  }

  /** Finds the range that holds a byte of the stream, and returns the offset within it. */
  private long locate(long streamPosition) {
    long offset = streamPosition;
    for (located = 0; offset >= ranges[located].size(); located++) {
      offset -= ranges[located].size();
    }
    return offset;
  }
}
