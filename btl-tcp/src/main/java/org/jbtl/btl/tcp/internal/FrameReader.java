package org.jbtl.btl.tcp.internal;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one peer's stream into messages. One read takes many short frames into a buffer, from which
 * they are delivered; the rest of a long frame is read straight into place if its handler names
 * one.
 */
final class FrameReader {
  /** Takes the messages. Any method may throw; the message then counts as delivered. */
  interface Sink {
    /** Returns whether anything more is wanted. */
    boolean isOpen();

    void onMessage(int tag, Span message);

    /** Returns the header length of messages whose bodies can be placed, or -1. */
    int headerLength(int tag);

    @Nullable Span place(int tag, Span header, int bodyLength);

    void onPlaced(int tag, Span header, int bodyLength);

    void onClose();
  }

  /** What has been decided for the incomplete frame at the head of the buffer. */
  private enum Plan {
    OPEN,
    BUFFER,
    PLACE,
    DISCARD
  }

  /** A shorter remainder is cheaper to copy than to read by itself. */
  private static final int MIN_PLACED = 2048;

  /** With less of a body to come, a rest could outlast it. */
  private static final int MIN_AWAITED_AT_REST = 384 * 1024;

  private static final int PAGE = 4096;

  private final ReadableByteChannel channel;
  private final Sink sink;
  private final BufferViewCache views;
  private final int maxSend;
  private final int cacheSize;
  private final long restNanos;
  private final Span storage = new Span();
  private final Span message = new Span();
  private final Span destination = new Span();
  private ByteBuffer buffer;
  private int head;
  private int tail;
  private int awaited = Wire.FRAME_HEADER;
  private int readAhead;
  private Plan plan = Plan.OPEN;
  private int placedTag;
  private int placed;
  private long restsUntil = System.nanoTime();

  /** Leaves the socket alone for {@code restNanos} after each read of a very long body. */
  FrameReader(
      ReadableByteChannel channel,
      Sink sink,
      BufferViewCache views,
      int maxSend,
      int cacheSize,
      long restNanos) {
    this.channel = channel;
    this.sink = sink;
    this.views = views;
    this.maxSend = maxSend;
    this.cacheSize = cacheSize;
    this.restNanos = restNanos;
    readAhead = cacheSize;
    buffer = ByteBuffer.allocateDirect(cacheSize);
    storage.wrap(buffer);
  }

  /** Rounds a buffer's size up, so that slowly growing messages do not replace it each time. */
  static int padded(int size) {
    return (size + size / 4 + PAGE) & -PAGE;
  }

  /** Sends the rest of the body that is being placed to the same offsets of other memory. */
  void divert(Span scratch) {
    if (plan == Plan.PLACE) {
      destination.wrap(scratch, 0, destination.size());
    }
  }

  /** Lets go of the memory that a body was being read into. */
  void close() {
    destination.clear();
  }

  /**
   * Reads until a message has been delivered, the socket is dry or a rest is due. Returns 0 only if
   * the socket was dry at once.
   *
   * @throws ProtocolException if the peer sent something that is not a frame
   * @throws EOFException at the end of the stream, once all before it has been delivered
   */
  int receive() throws IOException {
    int delivered = tail - head >= awaited ? parse() : 0; // frames are left if a handler threw
    int reads = 0;
    while (delivered == 0 && sink.isOpen()) {
      if (plan == Plan.PLACE && System.nanoTime() - restsUntil < 0) {
        return 1;
      }
      int count = plan == Plan.PLACE ? readInPlace() : readToBuffer();
      if (count == 0) {
        break;
      }
      if (count < 0) {
        throw new EOFException();
      }
      reads = 1;
      delivered = plan == Plan.PLACE ? finishPlacing() : parse();
    }
    return Math.max(reads, delivered);
  }

  private int readToBuffer() throws IOException {
    if (head == tail) {
      head = 0;
      tail = 0;
    } else if (head + awaited > buffer.capacity()) {
      makeRoom();
    }
    int limit = Math.min(buffer.capacity(), Math.max(head + awaited, tail + readAhead));
    int count = channel.read(buffer.limit(limit).position(tail));
    tail = buffer.position();
    return count;
  }

  private void makeRoom() {
    buffer.limit(tail).position(head);
    if (awaited > buffer.capacity()) {
      buffer = ByteBuffer.allocateDirect(padded(awaited)).put(buffer);
      storage.wrap(buffer);
    } else {
      buffer.compact();
    }
    tail -= head;
    head = 0;
  }

  private int parse() throws ProtocolException {
    int delivered = 0;
    awaited = Wire.FRAME_HEADER;
    while (tail - head >= Wire.FRAME_HEADER && sink.isOpen()) {
      long header = storage.getLong(head);
      if (!Wire.isFrame(header) || Wire.length(header) > maxSend) {
        takeOddHeader(header);
        return delivered + 1;
      }
      int length = (int) Wire.length(header);
      int start = head + Wire.FRAME_HEADER;
      if (tail - start < length) {
        awaited = Wire.FRAME_HEADER + length;
        if (plan == Plan.OPEN && length - (tail - start) >= MIN_PLACED) {
          tryPlacing(Wire.tag(header), start, length);
        }
        break;
      }
      boolean wanted = plan != Plan.DISCARD;
      head = start + length;
      plan = Plan.OPEN;
      readAhead = cacheSize;
      delivered++;
      if (wanted) {
        sink.onMessage(Wire.tag(header), message.wrap(storage, start, length));
      }
    }
    return delivered;
  }

  private void takeOddHeader(long header) throws ProtocolException {
    if (header != Wire.CLOSE) {
      throw new ProtocolException(
          Wire.isFrame(header)
              ? "the peer sent a frame of "
                  + Wire.length(header)
                  + " bytes; the limit is "
                  + maxSend
              : "the peer sent 0x" + Long.toHexString(header) + " where a frame should start");
    }
    head += Wire.FRAME_HEADER;
    sink.onClose();
  }

  private void tryPlacing(int tag, int start, int length) {
    int headerLength = sink.headerLength(tag);
    int arrived = tail - start - headerLength;
    if (headerLength < 0 || arrived < 0) {
      return;
    }
    int bodyLength = length - headerLength;
    plan = Plan.DISCARD; // stands if the handler throws
    Span place = sink.place(tag, message.wrap(storage, start, headerLength), bodyLength);
    if (place == null) {
      plan = Plan.BUFFER;
      return;
    }
    if (!place.isNative() || place.isReadOnly() || place.size() != bodyLength) {
      throw new IllegalStateException(
          "a body needs " + bodyLength + " bytes of writable native memory, not " + place);
    }
    destination.wrap(place, 0, bodyLength).retain();
    Span.copy(storage, start + headerLength, destination, 0, arrived);
    plan = Plan.PLACE;
    placedTag = tag;
    placed = arrived;
    head = tail; // the header stays where it is, as nothing is read into the buffer meanwhile
  }

  private int readInPlace() throws IOException {

    int count =
        channel.read(views.over(destination.address() + placed, (int) destination.size() - placed));
    placed += Math.max(count, 0);
    return count;
  }

  private int finishPlacing() {
    if (destination.size() - placed >= MIN_AWAITED_AT_REST) {
      restsUntil = System.nanoTime() + restNanos;
    }
    if (placed < destination.size()) {
      return 0;
    }
    destination.clear();
    plan = Plan.OPEN;
    awaited = Wire.FRAME_HEADER;
    // Long frames come in runs, and whatever is read ahead of the next one has to be copied.
    readAhead = Math.min(cacheSize, MIN_PLACED);
    sink.onPlaced(placedTag, message, placed);
    return 1;
  }
}
