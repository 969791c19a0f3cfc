package org.jbtl.btl.efa.internal;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.internal.Log;
import org.jspecify.annotations.Nullable;

/**
 * An idle TCP connection to a peer on another host. Over libfabric a stopped peer and a cut link
 * look alike. Here they do not: the peer's kernel answers keep-alives whatever its process is
 * doing, and resets the connection when the process ends.
 */
final class KeepAlive {
  private static final long SECOND = 1_000_000_000;
  private static final long CHECK_NANOS = SECOND / 4;
  private static final int LONGEST_KEEPALIVE = 32767;

  private final InetSocketAddress address;
  private final Duration timeout;
  private final ByteBuffer closeNotice;
  private @Nullable SocketChannel channel;
  private long nextCheck = System.nanoTime() + CHECK_NANOS;
  private boolean dialling;
  private long dialledAt;
  private boolean connected;
  private boolean abandoned;
  private @Nullable String breach;
  private long brokenAt;

  /** Connects at the first check, so that a job that ends at once never does. */
  KeepAlive(InetSocketAddress address, Duration timeout, ByteBuffer scratch) {
    this.address = address;
    this.timeout = timeout;
    this.closeNotice = scratch;
  }

  /** Returns whether the peer's death would be noticed. */
  boolean vouches() {
    return !abandoned;
  }

  /** Advances without waiting, and gives the peer up if it is gone and has fallen silent. */
  void check(EfaEndpoint endpoint, long now, long heardAt) {
    if (abandoned || now - nextCheck < 0) {
      return;
    }
    nextCheck = now + CHECK_NANOS;
    if (breach == null) {
      brokenAt = now;
      breach = connected ? listen(endpoint) : dial(now);
    } else if (now - heardAt > 2 * CHECK_NANOS) {
      endpoint.lose(Reason.PEER_LOST, breach);
    } else if (heardAt - brokenAt > SECOND) {
      abandon(endpoint, breach);
    }
    if (!abandoned && dialling && heardAt - dialledAt > timeout.toNanos() / 4 + SECOND) {
      abandon(endpoint, "nothing answers at " + address);
    }
  }

  void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      Log.debug("cannot close the connection to " + address + ": " + e);
    }
    channel = null;
  }

  private void abandon(EfaEndpoint endpoint, String why) {
    abandoned = true;
    close();
    Log.warn(
        endpoint
            + " is alive but cannot be watched ("
            + why
            + "); allow TCP between the hosts, or see btl_efa_watch_interface");
  }

  /** Returns why the peer cannot be reached, or null if it can or it is too soon to say. */
  private @Nullable String dial(long now) {
    if (!dialling) {
      dialling = true;
      dialledAt = now;
    }
    try {
      if (channel == null) {
        channel = SocketChannel.open();
        configure(channel);
        channel.connect(address);
      }
      connected = channel.finishConnect();
      dialling = !connected;
    } catch (ConnectException e) {
      return "its process has ended (" + address + ": " + e.getMessage() + ")";
    } catch (IOException unroutable) {
      close(); // routes come and go, so it is tried until the deadline
    }
    return dialling && now - dialledAt > timeout.toNanos() * 3 / 4 ? silence() : null;
  }

  private @Nullable String listen(EfaEndpoint endpoint) {
    try {
      int count = channel == null ? 0 : channel.read(closeNotice.clear());
      if (count > 0) {
        endpoint.lose(Reason.CLOSED, "the peer has closed its transport");
      }
      return count < 0 ? "its process has ended" : null;
    } catch (IOException e) {
      return String.valueOf(e.getMessage()).contains("reset") ? "its process has ended" : silence();
    }
  }

  private String silence() {
    return "its host does not answer at "
        + address
        + " (btl_efa_peer_timeout is "
        + EfaParameters.PEER_TIMEOUT.format(timeout)
        + " s)";
  }

  /** The kernel gives up after three quarters of the time, leaving the rest for noticing. */
  private void configure(SocketChannel socket) throws IOException {
    long seconds = timeout.toSeconds() * 3 / 4;
    int interval = Math.clamp(seconds / 8, 1, LONGEST_KEEPALIVE);
    socket.configureBlocking(false);
    socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, interval);
    socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, interval);
    socket.setOption(
        ExtendedSocketOptions.TCP_KEEPCOUNT, Math.clamp(seconds / interval - 1, 1, 127));
  }
}
