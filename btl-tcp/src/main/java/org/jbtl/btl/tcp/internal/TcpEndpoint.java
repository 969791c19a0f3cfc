package org.jbtl.btl.tcp.internal;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Peer;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One peer. Messages are accepted at once; the first of them starts the connection. */
final class TcpEndpoint extends Endpoint implements FrameReader.Sink, Connection.Owner {
  private static final Counter CONNECTIONS = Counter.named("connections");
  private static final Counter SENT_IN_PLACE = Counter.named("bodies_sent_in_place");
  private static final Counter PLACED = Counter.named("bodies_placed");

  /** Held-back messages go once they fill this much, so that the peer can start on them. */
  private static final int BATCH_BYTES = 8 * 1024;

  private static final int READS_BEFORE_CLOSE = 256;

  private final TcpModule module;
  private final FrameWriter writer;
  private final List<Route> routes;
  private @Nullable FrameReader reader;
  private boolean linkWanted;
  private boolean awaitsFlush;
  private volatile @Nullable SocketChannel channel;
  private volatile @Nullable String loss;

  TcpEndpoint(TcpModule module, Peer peer, List<Route> routes) {
    super(module, peer);
    this.module = module;
    this.routes = routes;
    this.writer = new FrameWriter(module.views, counters());
  }

  @Override
  public String device() {
    return routes.stream()
        .map(route -> route.nic().name())
        .distinct()
        .collect(Collectors.joining(" or "));
  }

  @Override
  public void expect() {
    if (!linkWanted && failure() == null) {
      linkWanted = true;
      module.manager.connect(peer().rank());
    }
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    return writer.claim(Wire.frame(tag, length), length);
  }

  @Override
  protected void publish() {
    writer.commit();
    writeNow();
  }

  @Override
  protected void publishLater() {
    if (writer.commit() >= BATCH_BYTES) {
      writeNow();
    } else {
      writeSoon();
    }
  }

  @Override
  protected boolean transmit(Fragment fragment) {
    Span body = fragment.body();
    if (!body.isNative() || body.size() <= module.copyLimit) {
      return super.transmit(fragment);
    }
    Span data = fragment.data();
    Span room = writer.claim(Wire.frame(fragment.tag(), fragment.length()), (int) data.size());
    if (room == null) {
      return false;
    }
    Span.copy(data, 0, room, 0, data.size());
    counters().increment(SENT_IN_PLACE);
    writer.commit(fragment);
    writeNow();
    return true;
  }

  @Override
  protected void divertPlacement(Span scratch) {
    Objects.requireNonNull(reader).divert(scratch);
  }

  @Override
  protected void disconnect() {
    module.manager.remove(peer().rank());
    BtlException failure = failure();
    if (failure != null
        && failure.reason() == Reason.CLOSED
        && writer.claim(Wire.CLOSE, 0) != null) {
      writer.commit();
      writer.flush();
    }
    writer.attach(null);
    SocketChannel data = channel;
    if (data != null) {
      discardInput(data);
      Sockets.close(data);
    }
    if (reader != null) {
      reader.close();
    }
    module.poller.remove(this);
  }

  /** Returns the data connection, once there is one. */
  @Nullable SocketChannel channel() {
    return channel;
  }

  /**
   * Acts on what the connection manager has reported; returns whether a loss is still to be acted
   * on.
   */
  boolean takeEvents() {
    String lost = loss;
    SocketChannel data = channel;
    if (failure() != null) {
      return false;
    }
    if (reader == null && data != null) {
      int maxSend = module.limits().maxSend();
      long restNanos = module.manager.sockets.restNanos(data);
      reader = new FrameReader(data, this, module.views, maxSend, module.cacheSize, restNanos);
      linkWanted = true;
      counters().increment(CONNECTIONS);
      module.poller.add(this);
    }
    if (lost != null && receive() == 0) { // what has arrived is delivered first
      fail(Reason.PEER_LOST, lost, null);
    }
    return lost != null && failure() == null;
  }

  /** Delivers what has arrived, and returns how many things that was. */
  int receive() {
    try {
      return reader == null ? 0 : reader.receive();
    } catch (ProtocolException e) {
      fail(Reason.PROTOCOL, String.valueOf(e.getMessage()), e);
    } catch (EOFException e) {
      fail(Reason.PEER_LOST, "the connection ended without a goodbye: the process has died", null);
    } catch (IOException e) {
      fail(Reason.PEER_LOST, "the connection is lost: " + e.getMessage(), e);
    } catch (BtlException e) {
      if (e.reason() != Reason.PROTOCOL) {
        throw e;
      }
      fail(Reason.PROTOCOL, String.valueOf(e.getMessage()), e);
    }
    return 1;
  }

  /** Writes what the socket takes, and returns whether that was anything. */
  boolean flush() {

    return failure() == null && writer.flush();
  }

  /** Returns whether anything is left to write; if not, the module stops asking. */
  boolean staysUnflushed() {
    awaitsFlush = failure() == null && !writer.isEmpty();
    return awaitsFlush;
  }

  @Override
  public boolean isOpen() {
    return failure() == null;
  }

  @Override
  public void onMessage(int tag, Span message) {
    deliver(tag, message);
  }

  @Override
  public int headerLength(int tag) {
    PlacingHandler handler = placingHandler(tag);
    return handler == null ? -1 : handler.headerLength();
  }

  @Override
  public @Nullable Span place(int tag, Span header, int bodyLength) {
    return Objects.requireNonNull(placingHandler(tag)).place(this, header, bodyLength);
  }

  @Override
  public void onPlaced(int tag, Span header, int bodyLength) {
    countReceived(header.size() + bodyLength);
    counters().increment(PLACED);
    Objects.requireNonNull(placingHandler(tag)).onPlaced(this, header, bodyLength);
  }

  @Override
  public void onClose() {
    fail(Reason.CLOSED, "the peer has closed its transport", null);
  }

  @Override
  public void onConnected(SocketChannel data) {
    channel = data;
    module.announce(this);
    writer.attach(data);
  }

  @Override
  public void onLost(String why) {
    loss = why;
    module.announce(this);
  }

  @Override
  public void onTick() {
    writer.rescue();
  }

  private void writeNow() {
    writer.flush();
    if (!awaitsFlush && !writer.isEmpty()) {
      writeSoon();
    }
  }

  private void writeSoon() {
    if (!awaitsFlush) {
      awaitsFlush = true;
      module.flushSoon(this);
      expect();
    }
  }

  /** Closing a socket with unread input resets it, and the kernel then drops what is unsent. */
  private static void discardInput(SocketChannel data) {
    ByteBuffer sink = ByteBuffer.allocate(16 * 1024);
    try {
      for (int i = 0; i < READS_BEFORE_CLOSE && data.read(sink) > 0; i++) {
        sink.clear();
      }
    } catch (IOException e) {
      // It is reset already.
    }
  }
}
