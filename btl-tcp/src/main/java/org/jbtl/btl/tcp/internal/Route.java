package org.jbtl.btl.tcp.internal;

import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;

/** A place where a rank listens. */
record Route(Nic nic, int port) {
  ProtocolFamily family() {
    return nic.subnet().isIpv4() ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
  }

  InetSocketAddress socketAddress() {
    return new InetSocketAddress(nic.address(), port);
  }

  @Override
  public String toString() {
    return nic.address().getHostAddress() + " port " + port + " (" + nic.name() + ")";
  }
}
