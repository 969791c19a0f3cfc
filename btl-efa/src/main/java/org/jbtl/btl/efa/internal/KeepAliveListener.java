package org.jbtl.btl.efa.internal;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jspecify.annotations.Nullable;

/**
 * Where peers' {@link KeepAlive}s end. The kernel completes and keeps their connections by itself;
 * nothing is ever read from them, and all that is written is one byte on closing in good order.
 */
final class KeepAliveListener {
  /** Up to this many connections are simply left in the kernel's backlog. */
  private static final int SAFE_BACKLOG = 64;

  private final ServerSocketChannel listener;
  private final InetSocketAddress address;
  private final Duration timeout;
  private final int ranks;
  private final ByteBuffer scratch = ByteBuffer.allocateDirect(1);
  private final List<SocketChannel> accepted = new ArrayList<>();

  private KeepAliveListener(ServerSocketChannel listener, Duration timeout, int ranks)
      throws IOException {
    this.listener = listener;
    this.address = (InetSocketAddress) listener.getLocalAddress();
    this.timeout = timeout;
    this.ranks = ranks;
  }

  /**
   * Returns a listener, or null if the core watches every rank or watching is turned off.
   *
   * @param providerHost the address that the provider's own traffic uses, if it uses IP
   */
  static @Nullable KeepAliveListener open(Job job, @Nullable InetAddress providerHost)
      throws UnavailableException {
    boolean local = job.neighbours().size() == job.peers().size();
    Duration timeout = job.parameters().get(EfaParameters.PEER_TIMEOUT);
    if (job.seesAll() || timeout.isZero()) {
      return null;
    }
    String name = job.parameters().get(EfaParameters.WATCH_INTERFACE);
    try {
      InetAddress host =
          name.isEmpty() && providerHost != null
              ? providerHost
              : name.isEmpty() && local ? InetAddress.getLoopbackAddress() : addressOf(name);
      return listen(host, timeout, job.peers().size());
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot listen for other hosts' checks on this rank: "
              + e.getMessage()
              + "; see btl_efa_watch_interface, or set btl_efa_peer_timeout to 0");
    }
  }

  static KeepAliveListener listen(InetAddress host, Duration timeout, int ranks)
      throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open();
    try {
      channel.configureBlocking(false);
      channel.bind(new InetSocketAddress(host, 0), Job.MAX_RANKS);
      return new KeepAliveListener(channel, timeout, ranks);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  InetSocketAddress address() {
    return address;
  }

  Duration timeout() {
    return timeout;
  }

  KeepAlive lineTo(InetSocketAddress peer) {
    return new KeepAlive(peer, timeout, scratch);
  }

  /** Keeps the backlog of a large job from filling. */
  void tick() {
    if (ranks > SAFE_BACKLOG) {
      accept();
    }
  }

  /** Tells the peers that this end closes on purpose. */
  void close() {
    accept();
    for (SocketChannel channel : accepted) {
      try (channel) {
        channel.configureBlocking(false);
        channel.write(scratch.clear());
      } catch (IOException e) {
        Log.debug("a peer had hung up: " + e);
      }
    }
    try {
      listener.close();
    } catch (IOException e) {
      Log.debug("cannot close " + address + ": " + e);
    }
  }

  /** Strangers cannot use up descriptors; a peer that they crowd out is served from the backlog. */
  private void accept() {
    try {
      SocketChannel channel;
      while (accepted.size() < ranks + SAFE_BACKLOG && (channel = listener.accept()) != null) {
        accepted.add(channel);
      }
    } catch (IOException e) {
      Log.debug("cannot accept at " + address + ": " + e);
    }
  }

  /** Returns an address of the named interface or, for no name, of the first that leads out. */
  private static InetAddress addressOf(String name) throws IOException {
    NetworkInterface best = null;
    for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      boolean wanted = name.isEmpty() ? !candidate.isLoopback() : candidate.getName().equals(name);
      if (wanted
          && candidate.isUp()
          && routableAddress(candidate) != null
          && (best == null || candidate.getIndex() < best.getIndex())) {
        best = candidate;
      }
    }
    InetAddress address = best == null ? null : routableAddress(best);
    if (address == null) {
      throw new IOException(
          "no interface" + (name.isEmpty() ? "" : " '" + name + "'") + " is up and has an address");
    }
    return address;
  }

  private static @Nullable InetAddress routableAddress(NetworkInterface device) {
    InetAddress best = null;
    for (InetAddress address : Collections.list(device.getInetAddresses())) {
      if (!address.isLinkLocalAddress() && (best == null || address instanceof Inet4Address)) {
        best = address;
      }
    }
    return best;
  }
}
