package org.jbtl.engine.internal.p2p;

import java.util.List;
import org.jbtl.engine.internal.match.PostedQueue;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The receives that wait for a message. Short messages mostly come in the order of their receives.
 * While they do, those wait in a plain line, which is filed as soon as anything else is asked.
 */
final class PostedReceives {
  private static final int LONGEST_LINE = 1024;

  private final MessageLayer layer;
  private final PostedQueue<Receive> filed = new PostedQueue<>();

  /**
   * A ring, whose length is a power of two. A receive that has been served keeps its place, and is
   * used again on the next lap if it has been released by then.
   */
  private @Nullable Receive[] line = new Receive[16];

  private int served;
  private int lined;

  PostedReceives(MessageLayer layer) {
    this.layer = layer;
  }

  boolean isEmpty() {
    return served == lined && filed.isEmpty();
  }

  /** Returns whether {@link #lineUp} may be called. */
  boolean hasRoomInLine() {
    return filed.isEmpty() && lined - served < LONGEST_LINE;
  }

  /** Returns a receive at the end of the line, to be begun with flat memory and no wildcards. */
  Receive lineUp() {
    Receive resident = line[lined & (line.length - 1)];
    Receive receive = resident != null && resident.isVacant() ? resident : seatAnother();
    lined++;
    return receive;
  }

  @Nullable Receive firstInLine() {
    return served == lined ? null : line[served & (line.length - 1)];
  }

  /** Gives a INLINE message to the first in line, or returns false with nothing changed. */
  boolean offerToLine(Span message) {
    Receive first = firstInLine();
    long length = message.size() - Wire.INLINE_BYTES;
    long at = message.address();
    if (first == null
        || length < 0
        || Raw.getLong(at + Wire.SOURCE) != Wire.pair(first.source(), first.tag())
        || Raw.getLong(at + Wire.CONTEXT) != first.channel().context
        || !first.takeFlat(at + Wire.INLINE_BYTES, length)) {
      return false;
    }
    served++;
    return true;
  }

  void add(Receive receive) {
    fileLine();
    file(receive);
  }

  /** Removes and returns the oldest receive that this message fits. */
  @Nullable Receive take(long context, int source, int tag) {
    fileLine();
    return filed.take(context, source, tag);
  }

  void remove(Receive receive) {
    fileLine();
    filed.remove(receive.entry);
  }

  /** Returns a copy of all that waits. */
  List<Receive> all() {
    fileLine();
    return filed.all();
  }

  private Receive seatAnother() {
    if (lined - served == line.length) {
      @Nullable Receive[] longer = new Receive[2 * line.length];
      for (int i = served; i != lined; i++) {
        longer[i & (longer.length - 1)] = line[i & (line.length - 1)];
      }
      line = longer;
    }
    Receive receive = layer.newReceive();
    receive.seated = true;
    seat(lined, receive);
    return receive;
  }

  private void seat(int count, @Nullable Receive successor) {
    int place = count & (line.length - 1);
    Receive leaving = line[place];
    if (leaving != null) {
      leaving.seated = false;
    }
    line[place] = successor;
  }

  private void fileLine() {
    for (Receive first = firstInLine(); first != null; first = firstInLine()) {
      seat(served++, null);
      file(first);
    }
  }

  private void file(Receive receive) {
    filed.add(receive.entry, receive.channel().context, receive.source(), receive.tag());
  }
}
