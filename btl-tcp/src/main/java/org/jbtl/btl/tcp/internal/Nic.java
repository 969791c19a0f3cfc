package org.jbtl.btl.tcp.internal;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jbtl.btl.UnavailableException;

/**
 * One address of a network interface.
 *
 * @param bridge whether it belongs to a bridge, which usually leads only to the host's own guests
 */
record Nic(String name, Subnet subnet, boolean bridge) {
  /** For containers, whose {@code /sys} may describe another network namespace. */
  private static final List<String> BRIDGE_PREFIXES =
      List.of("docker", "br-", "virbr", "lxcbr", "lxdbr", "cni", "podman");

  /** Returns the addresses of the interfaces that are up, IPv4 first. */
  static List<Nic> ofThisHost() throws UnavailableException {
    List<Nic> ipv4 = new ArrayList<>();
    List<Nic> ipv6 = new ArrayList<>();
    try {
      for (NetworkInterface device :
          Collections.list(NetworkInterface.getNetworkInterfaces()).reversed()) {
        if (!device.isUp()) {
          continue;
        }
        for (InterfaceAddress bound : device.getInterfaceAddresses()) {
          // Made anew to shed the scope, which means nothing to a peer.
          InetAddress address = InetAddress.getByAddress(bound.getAddress().getAddress());
          Subnet subnet = new Subnet(address, bound.getNetworkPrefixLength());
          Nic nic = new Nic(device.getName(), subnet, isBridge(device.getName()));
          if (subnet.isIpv4()) {
            ipv4.add(nic);
          } else if (!address.isLinkLocalAddress()) {
            ipv6.add(nic);
          }
        }
      }
    } catch (IOException e) {
      throw new UnavailableException("cannot list the network interfaces: " + e.getMessage());
    }
    ipv4.addAll(ipv6);
    return ipv4;
  }

  InetAddress address() {
    return subnet.address();
  }

  boolean isLoopback() {
    return address().isLoopbackAddress();
  }

  @Override
  public String toString() {
    return name + " " + subnet + (bridge ? " (bridge)" : "");
  }

  private static boolean isBridge(String name) {
    for (String prefix : BRIDGE_PREFIXES) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return new File("/sys/class/net/" + name + "/bridge").exists();
  }
}
