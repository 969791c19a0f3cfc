package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.GatheringByteChannel;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Fragment;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The bytes on their way to one peer: frames in a buffer, then at most one body that is written
 * from where it lies.
 *
 * <p>The driving thread appends beyond {@code tail} without the lock. Either it or the connection
 * manager writes {@code head} to {@code tail} to the socket, under the lock. Only the driving
 * thread moves the bytes, or touches a body.
 */
final class FrameWriter {
  private static final int INITIAL_CAPACITY = 8 * 1024;

  /** With this much unsent, the answer is back-pressure. */
  private static final int MAX_BACKLOG = 128 * 1024;

  private static final Counter GATHERED_WRITES = Counter.named("gathered_writes");
  private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

  private final BufferViewCache views;
  private final Counters counters;
  private final Span storage = new Span();
  private final Span room = new Span();
  private final ByteBuffer[] gathered = {EMPTY, EMPTY};
  private ByteBuffer buffer = EMPTY;
  private @Nullable GatheringByteChannel channel;
  private int head;
  private volatile int tail;
  private int claimEnd;
  private boolean congested;
  private @Nullable Fragment fragment;
  private int bodyWritten;

  FrameWriter(BufferViewCache views, Counters counters) {
    this.views = views;
    this.counters = counters;
  }

  /** Starts writing to a connection, or with null stops for good. Any thread may call it. */
  synchronized void attach(@Nullable GatheringByteChannel connection) {
    channel = connection;
    rescue();
  }

  /** Returns room for the first {@code length} bytes after a header, or null if there is none. */
  @Nullable Span claim(long header, int length) {
    int needed = Wire.FRAME_HEADER + length;
    if (fragment != null || (storage.size() - tail < needed && !makeRoom(needed))) {
      return null;
    }
    int at = tail;
    claimEnd = at + needed;
    return room.wrap(storage.putLong(at, header), at + Wire.FRAME_HEADER, length);
  }

  /** Appends what was claimed, and returns how many bytes the buffer has taken since it emptied. */
  int commit() {
    tail = claimEnd;
    return claimEnd;
  }

  /**
   * Appends what was claimed, followed by the body of {@code owner}, which is kept until written.
   */
  void commit(Fragment owner) {
    fragment = owner;
    bodyWritten = 0;
    commit();
  }

  /** Returns whether the last {@link #flush} left nothing, and nothing has been added since. */
  boolean isEmpty() {
    return tail == 0 && fragment == null;
  }

  /** Writes what the socket takes, and returns whether that was anything. */
  synchronized boolean flush() {
    boolean wrote = fragment == null ? writeBuffer() : writeWithBody(fragment);
    if (head == tail) {
      head = 0;
      tail = 0;
    }
    return wrote;
  }

  /**
   * For the connection manager: writes committed frames that the driving thread has not come back
   * for.
   */
  synchronized void rescue() {
    writeBuffer();
  }

  private boolean writeBuffer() {
    int end = tail;
    if (head == end || channel == null) {
      return false;
    }
    try {
      int written = channel.write(buffer.limit(end).position(head));
      head += written;
      congested = head < end;
      return written > 0;
    } catch (IOException e) {
      return breakOff();
    }
  }

  private boolean writeWithBody(Fragment owner) {
    // The JDK allocates for each gathered write, so a full socket is retried with plain ones.
    boolean wrote = congested && writeBuffer();
    if (channel == null || (congested && head < tail)) {
      return wrote;
    }
    Span body = owner.body();
    ByteBuffer rest = views.over(body.address() + bodyWritten, (int) body.size() - bodyWritten);
    int before = rest.remaining();
    try {
      if (head < tail) {
        gathered[0] = buffer.limit(tail).position(head);
        gathered[1] = rest;
        counters.increment(GATHERED_WRITES);
        wrote |= channel.write(gathered, 0, 2) > 0;
        head = buffer.position();
        congested = head < tail;
      }
      // The peer reads meanwhile, so a write that fell short often leaves room for the next.
      while (head == tail && rest.hasRemaining() && channel.write(rest) > 0) {
        wrote = true;
      }
    } catch (IOException e) {
      return breakOff();
    }
    bodyWritten += before - rest.remaining();
    if (!rest.hasRemaining()) {
      fragment = null;
      owner.complete(null);
    }
    return wrote;
  }

  /** The reading side reports the loss, after it has delivered what the peer sent before. */
  private boolean breakOff() {
    channel = null;
    return false;
  }

  private synchronized boolean makeRoom(int needed) {
    flush();
    int unsent = tail - head;
    if (unsent > 0 && unsent + needed > MAX_BACKLOG) {
      return false;
    }
    buffer.limit(tail).position(head);
    if (unsent + needed > buffer.capacity()) {
      int doubled = Math.clamp(2L * buffer.capacity(), INITIAL_CAPACITY, MAX_BACKLOG);
      buffer =
          ByteBuffer.allocateDirect(Math.max(doubled, FrameReader.padded(unsent + needed)))
              .put(buffer);
      storage.wrap(buffer);
    } else if (head > 0) {
      buffer.compact();
    }
    head = 0;
    tail = unsent;
    return true;
  }
}
