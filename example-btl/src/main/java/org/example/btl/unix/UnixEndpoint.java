package org.example.btl.unix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The two streams of frames between this rank and a peer: length (4), tag (4), message. */
final class UnixEndpoint extends Endpoint {
  static final int HEADER = 8;
  private static final int TAG = 4;
  private static final Counter WRITES = Counter.named("unix_writes");

  private final UnixModule owner;
  private final SocketChannel out;
  private final ByteBuffer unsent;
  private final ByteBuffer received;
  private final Span unsentBytes;
  private final Span receivedBytes;
  private final Span room = new Span();
  private final Span message = new Span();
  private @Nullable SocketChannel in;

  /** Where the next frame starts in {@link #received}, whose position is where the data ends. */
  private int next;

  UnixEndpoint(UnixModule owner, Peer peer, SocketChannel out, int bufferSize) {
    super(owner, peer);
    this.owner = owner;
    this.out = out;
    unsent = ByteBuffer.allocateDirect(bufferSize);
    received = ByteBuffer.allocateDirect(bufferSize);
    unsentBytes = Span.of(unsent);
    receivedBytes = Span.of(received);
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    if (unsent.remaining() < HEADER + length) {
      return null;
    }
    long at = unsent.position();
    unsentBytes.putInt(at, length).putInt(at + TAG, tag);
    return room.wrap(unsentBytes, at + HEADER, length);
  }

  @Override
  protected void publish() {
    unsent.position(unsent.position() + HEADER + (int) room.size());
    write();
  }

  @Override
  protected void disconnect() {
    owner.links.remove(this);
    Listener.hangUp(in);
    Listener.hangUp(out);
  }

  /** Takes the stream from the peer, if that is who is calling. */
  boolean adopt(int rank, SocketChannel channel) {
    boolean wanted = in == null && rank == peer().rank();
    if (wanted) {
      in = channel;
    }
    return wanted;
  }

  boolean canHear() {
    return in != null;
  }

  boolean hasUnsentData() {
    return unsent.position() > 0;
  }

  int poll() {
    int work = hasUnsentData() && write() ? 1 : 0;
    boolean open = in == null || read(in);
    while (failure() == null && deliverNext()) {
      work++;
    }
    if (!open) { // only now: what the peer sent before it went, such as its goodbye, comes first
      fail(Reason.PEER_LOST, "the socket was closed", null);
    }
    return work;
  }

  private boolean write() {
    counters().increment(WRITES);
    try {
      boolean wrote = out.write(unsent.flip()) > 0;
      unsent.compact();
      return wrote;
    } catch (IOException peerGone) {
      unsent.clear(); // the other stream will end too, after its last messages
      return true;
    }
  }

  private boolean read(SocketChannel channel) {
    if (next > 0) {
      received.flip().position(next).compact();
      next = 0;
    }
    try {
      return channel.read(received) >= 0;
    } catch (IOException e) {
      return false;
    }
  }

  private boolean deliverNext() {
    int start = next;
    int available = received.position() - start - HEADER;
    if (available < 0) {
      return false;
    }
    int length = receivedBytes.getInt(start);
    int tag = receivedBytes.getInt((long) start + TAG);
    if (length < 0 || length > owner.limits().maxSend() || tag < 0 || tag > 255) {
      fail(Reason.PROTOCOL, "the peer sent a frame of " + length + " bytes with tag " + tag, null);
      return false;
    }
    if (available < length) {
      return false;
    }
    next += HEADER + length; // before the handler, which may throw
    deliver(tag, message.wrap(receivedBytes, (long) start + HEADER, length));
    return true;
  }
}
