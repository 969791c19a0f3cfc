package org.jbtl.btl.tcp.internal;

import java.net.Inet4Address;
import java.net.InetAddress;

/** An address, and how many of its leading bits name its network. */
record Subnet(InetAddress address, int prefix) {
  Subnet {
    int bits = Byte.SIZE * address.getAddress().length;
    if (prefix < 0 || prefix > bits) {
      throw new IllegalArgumentException("the prefix length is not from 0 to " + bits);
    }
  }

  /** Reads {@code ADDRESS/PREFIX}, or a bare address, without asking a name server. */
  static Subnet parse(String text) {
    int slash = text.indexOf('/');
    InetAddress address = InetAddress.ofLiteral(slash < 0 ? text : text.substring(0, slash));
    return new Subnet(
        address,
        slash < 0
            ? Byte.SIZE * address.getAddress().length
            : Integer.parseInt(text.substring(slash + 1)));
  }

  boolean isIpv4() {
    return address instanceof Inet4Address;
  }

  boolean contains(InetAddress other) {
    byte[] mine = address.getAddress();
    byte[] theirs = other.getAddress();
    if (mine.length != theirs.length) {
      return false;
    }
    for (int i = 0; i < mine.length; i++) {
      int mask = 0xFF00 >> Math.clamp(prefix - (long) Byte.SIZE * i, 0, Byte.SIZE) & 0xFF;
      if (((mine[i] ^ theirs[i]) & mask) != 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return address.getHostAddress() + "/" + prefix;
  }
}
