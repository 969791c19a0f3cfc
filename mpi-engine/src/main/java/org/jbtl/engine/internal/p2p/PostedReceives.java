package org.jbtl.engine.internal.p2p;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jbtl.btl.Endpoint;
import org.jbtl.engine.internal.match.PostedQueue;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The receives that wait for a message. Messages mostly come in about the order of their receives.
 * While they do, those wait in a plain line; it is filed in a hash table once a search would be
 * long.
 */
final class PostedReceives {
  private static final int LONGEST_SEARCH = 16;
  private static final int MOST_IDLE_SEATS = 1024;

  private final MessageLayer layer;

  /** Empty unless the line is. */
  private final PostedQueue<Receive> filed = new PostedQueue<>();

  /**
   * A ring, whose length is a power of two. A receive that has left the line keeps its seat, and is
   * used again on the next lap if it has been released by then.
   */
  private @Nullable Receive[] seats = new Receive[16];

  private int head;
  private int tail;
  private int filedCount;

  PostedReceives(MessageLayer layer) {
    this.layer = layer;
  }

  boolean isEmpty() {
    return head == tail && filedCount == 0;
  }

  /** Returns a receive that is not in use. It is the same one until it has been begun. */
  Receive spare() {
    Receive resident = vacantAtTail();
    return resident != null ? resident : layer.newReceive();
  }

  /** Returns a receive that has joined the line and is yet to be begun, if one is seated there. */
  @Nullable Receive lineUp() {
    Receive resident = vacantAtTail();
    if (resident == null || filedCount != 0) {
      return null;
    }
    resident.inLine = true;
    tail++;
    return resident;
  }

  void add(Receive receive) {
    if (filedCount != 0) {
      file(receive);
      return;
    }
    if (!receive.equals(seats[tail & (seats.length - 1)])) {
      seat(receive);
    }
    receive.inLine = true;
    tail++;
  }

  /**
   * Gives an INLINE message to a receive near the head of the line, or returns false with nothing
   * changed.
   */
  boolean offer(Span message) {
    long length = message.size() - Wire.INLINE_BYTES;
    if (length < 0) {
      return false;
    }
    long at = message.address();
    long pair = Raw.getLong(at, Wire.SOURCE);
    Receive found = search(Raw.getLong(at, Wire.CONTEXT), Wire.source(pair), Wire.tag(pair));
    if (found == null
        || Wire.tag(pair) < 0
        || !found.takeFlat(pair, at + Wire.INLINE_BYTES, length)) {
      return false;
    }
    leaveLine(found);
    return true;
  }

  /**
   * Takes INLINE messages, from the one that the lane has peeked at, while each is named by the
   * receive at the head of the line. Returns the transport's tag of the first that is left.
   */
  int takeInOrder(Channel on, Lane lane) {
    Endpoint endpoint = lane.endpoint;
    Span message = endpoint.peeked();
    @Nullable Receive[] line = seats;
    int first = head;
    long bytes = 0;
    int kind = Wire.INLINE;
    while (kind == Wire.INLINE && head != tail) {
      Receive receive = Objects.requireNonNull(line[head & (line.length - 1)]);
      long at = message.address();
      long length = message.size() - Wire.INLINE_BYTES;
      if (length < 0 || !receive.inLine || Raw.getLong(at, Wire.CONTEXT) != on.context) {
        break;
      }
      long pair = Raw.getLong(at, Wire.SOURCE);
      if (!receive.names(on, (int) pair, Wire.tag(pair))
          || pair < 0
          || !receive.takeNamed(at + Wire.INLINE_BYTES, length)) {
        break;
      }
      receive.inLine = false;
      bytes += length;
      endpoint.take();
      kind = ++head == tail ? Endpoint.NOTHING : endpoint.peek();
    }
    int taken = head - first;
    skipServed();
    lane.flow.consumed(bytes, taken);
    return kind;
  }

  /** Removes and returns the oldest receive that this message fits. */
  @Nullable Receive take(long context, int source, int tag) {
    Receive found = search(context, source, tag);
    if (found != null) {
      leaveLine(found);
      return found;
    }
    if (tail - head > LONGEST_SEARCH) {
      fileLine();
    }
    Receive oldest = filedCount == 0 ? null : filed.take(context, source, tag);
    if (oldest != null) {
      filedCount--;
    }
    return oldest;
  }

  /** Removes a receive if it is waiting. */
  void remove(Receive receive) {
    if (receive.inLine) {
      leaveLine(receive);
    } else if (receive.isFiled()) {
      filed.remove(receive.entry());
      filedCount--;
    }
  }

  /** Returns a copy of all that waits. */
  List<Receive> all() {
    List<Receive> all = filed.all();
    for (int i = head; i != tail; i++) {
      if (at(i).inLine) {
        all.add(at(i));
      }
    }
    return all;
  }

  private @Nullable Receive search(long context, int source, int tag) {
    for (int i = head; i != tail; i++) {
      Receive receive = at(i);
      if (receive.inLine && receive.accepts(context, source, tag)) {
        return receive;
      }
      if (i - head == LONGEST_SEARCH) {
        break;
      }
    }
    return null;
  }

  private @Nullable Receive vacantAtTail() {
    Receive resident = seats[tail & (seats.length - 1)];
    return resident != null && resident.isVacant() ? resident : null;
  }

  private Receive at(int place) {
    return Objects.requireNonNull(seats[place & (seats.length - 1)]);
  }

  private void leaveLine(Receive receive) {
    receive.inLine = false;
    skipServed();
  }

  private void skipServed() {
    while (head != tail && !at(head).inLine) {
      head++;
    }
    if (head == tail && seats.length > MOST_IDLE_SEATS) {
      resize(MOST_IDLE_SEATS);
    }
  }

  private void seat(Receive receive) {
    if (tail - head == seats.length) {
      resize(2 * seats.length);
    }
    Receive leaving = seats[tail & (seats.length - 1)];
    if (leaving != null) {
      leaving.unseat();
    }
    seats[tail & (seats.length - 1)] = receive;
    receive.seated = true;
  }

  /** Only those that wait keep a seat, so a receive that is never matched holds no others back. */
  private void resize(int length) {
    List<Receive> waiting = new ArrayList<>();
    for (int i = 0; i < seats.length; i++) {
      Receive resident = seats[(head + i) & (seats.length - 1)];
      if (resident != null && resident.inLine) {
        waiting.add(resident);
      } else if (resident != null) {
        resident.unseat();
      }
    }
    seats =
        waiting.toArray(
            new Receive
                [2 * waiting.size() < seats.length ? Math.min(length, seats.length) : length]);
    head = 0;
    tail = waiting.size();
  }

  private void fileLine() {
    for (; head != tail; head++) {
      Receive receive = at(head);
      if (receive.inLine) {
        receive.inLine = false;
        file(receive);
      }
    }
  }

  private void file(Receive receive) {
    filed.add(receive.entry(), receive.channel().context, receive.source(), receive.tag());
    filedCount++;
  }
}
