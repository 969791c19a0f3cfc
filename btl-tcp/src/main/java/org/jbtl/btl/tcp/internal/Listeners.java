package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** A listening socket for each selected address. Nothing listens on the wildcard address. */
final class Listeners implements AutoCloseable {
  /** The kernel queues callers while this process is stopped; it lowers this to its own limit. */
  private static final int BACKLOG = 1 << 16;

  private final List<ServerSocketChannel> channels = new ArrayList<>();
  private final List<Route> routes = new ArrayList<>();

  /** The ports from {@code first} to {@code last}, or any port if both are 0. */
  private record Ports(int first, int last, String origin) {
    static Ports of(Parameters values, Parameter<Integer> min, Parameter<Integer> range) {
      int first = values.get(min);
      int last = Math.min(first + values.get(range) - 1, TcpParameters.MAX_PORT);
      return new Ports(first, first == 0 ? 0 : last, min + " and " + range);
    }
  }

  /** Listens wherever it can: an address may be going away, or still be tentative. */
  Listeners(List<Nic> nics, Parameters values) throws UnavailableException {
    Ports ipv4 = Ports.of(values, TcpParameters.PORT_MIN_V4, TcpParameters.PORT_RANGE_V4);
    Ports ipv6 = Ports.of(values, TcpParameters.PORT_MIN_V6, TcpParameters.PORT_RANGE_V6);
    // Whoever sets a range for a firewall does not expect other ports to open in the other family.
    Ports forIpv4 = ipv4.first == 0 ? ipv6 : ipv4;
    Ports forIpv6 = ipv6.first == 0 ? ipv4 : ipv6;
    int receiveBuffer = values.get(TcpParameters.RCVBUF).intValue();
    List<String> refusals = new ArrayList<>();
    for (Nic nic : nics) {
      try {
        listen(nic, nic.subnet().isIpv4() ? forIpv4 : forIpv6, receiveBuffer);
      } catch (IOException | UnsupportedOperationException e) {
        refusals.add("cannot listen on " + nic + ": " + e.getMessage());
        Log.debug(refusals.getLast());
      }
    }
    if (channels.isEmpty()) {
      throw new UnavailableException(String.join("; ", refusals));
    }
  }

  List<ServerSocketChannel> channels() {
    return channels;
  }

  List<Route> routes() {
    return routes;
  }

  /** Returns whether the parameters allow an address this many ports. */
  static boolean haveRoomFor(int ports, Parameters values) {
    return Math.min(
            values.get(TcpParameters.PORT_RANGE_V4), values.get(TcpParameters.PORT_RANGE_V6))
        >= ports;
  }

  @Override
  public void close() {
    for (ServerSocketChannel channel : channels) {
      Sockets.close(channel);
    }
  }

  private void listen(Nic nic, Ports ports, int receiveBuffer) throws IOException {
    for (int port = ports.first; ; port++) {
      try {
        listen(new Route(nic, port), receiveBuffer);
        return;
      } catch (BindException e) {
        if (port == 0) {
          throw e;
        }
        if (port == ports.last) {
          throw new IOException(
              "no port from "
                  + ports.first
                  + " to "
                  + ports.last
                  + " is free ("
                  + e.getMessage()
                  + "); change "
                  + ports.origin,
              e);
        }
      }
    }
  }

  private void listen(Route route, int receiveBuffer) throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open(route.family());
    try {
      if (receiveBuffer > 0) { // the window's scale is settled before a socket is accepted
        channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBuffer);
      }
      channel.bind(route.socketAddress(), BACKLOG).configureBlocking(false);
      routes.add(new Route(route.nic(), ((InetSocketAddress) channel.getLocalAddress()).getPort()));
      channels.add(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}
