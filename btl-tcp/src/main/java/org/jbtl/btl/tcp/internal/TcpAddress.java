package org.jbtl.btl.tcp.internal;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Blobs;

/**
 * A module's address: everywhere that it listens.
 *
 * @param stack names the kernel and network namespace, within which loopback leads to the rank
 */
record TcpAddress(String stack, List<Route> routes) {
  /** Why one of a peer's addresses is worth trying, best first. */
  private enum Merit {
    LOOPBACK,
    SHARED_SUBNET,
    ROUTED,
    SHARED_BRIDGE,
    BRIDGE,
    /** From another host, it almost surely leads back here. */
    ALSO_MINE,
    NONE
  }

  static TcpAddress ofThisProcess(List<Route> routes) {
    try {
      return new TcpAddress(
          Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).getFirst()
              + Files.readSymbolicLink(Path.of("/proc/self/ns/net")),
          routes);
    } catch (IOException e) {
      return new TcpAddress("", routes);
    }
  }

  static TcpAddress decode(byte[] bytes) throws UnavailableException {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      int version = in.readInt();
      if (version != Wire.VERSION) {
        throw new UnavailableException(
            "the peer speaks version "
                + version
                + " and this rank version "
                + Wire.VERSION
                + ": run the same release of jbtl on every rank");
      }
      String stack = in.readUTF();
      List<Route> routes = new ArrayList<>();
      while (in.available() > 0) {
        String name = in.readUTF();
        InetAddress address = InetAddress.getByAddress(Blobs.readBytes(in));
        Nic nic = new Nic(name, new Subnet(address, in.readUnsignedByte()), in.readBoolean());
        routes.add(new Route(nic, in.readUnsignedShort()));
      }
      return new TcpAddress(stack, routes);
    } catch (IOException | IllegalArgumentException e) {
      throw new UnavailableException("the peer's address is malformed");
    }
  }

  byte[] encode() {
    return Blobs.write(this::write);
  }

  /** Returns the peer's addresses that can be tried from here, best first. */
  List<Route> routesTo(Peer peer, TcpAddress theirs) throws UnavailableException {
    boolean sameStack = stack.isEmpty() ? peer.local() : stack.equals(theirs.stack);
    List<Route> ranked = new ArrayList<>();
    for (Merit merit : Merit.values()) {
      for (Route route : theirs.routes) {
        if (merit != Merit.NONE && merit == meritOf(route.nic(), sameStack)) {
          ranked.add(route);
        }
      }
    }
    if (ranked.isEmpty()) {
      throw new UnavailableException(
          "the peer listens on "
              + theirs.routes
              + ", out of reach from "
              + routes
              + "; check "
              + TcpParameters.IF_INCLUDE
              + " and "
              + TcpParameters.IF_EXCLUDE);
    }
    return ranked;
  }

  private Merit meritOf(Nic theirs, boolean sameStack) {
    if (theirs.isLoopback()) {
      return sameStack ? Merit.LOOPBACK : Merit.NONE;
    }
    boolean sameFamily = sameStack;
    boolean shared = false;
    boolean bridged = theirs.bridge();
    for (Route route : routes) {
      Nic mine = route.nic();
      if (!sameStack && mine.address().equals(theirs.address())) {
        return Merit.ALSO_MINE;
      }
      sameFamily |= !mine.isLoopback() && mine.subnet().isIpv4() == theirs.subnet().isIpv4();
      if (mine.subnet().contains(theirs.address())) {
        shared = true;
        bridged |= mine.bridge();
      }
    }
    if (!sameFamily) {
      return Merit.NONE;
    }
    if (bridged) {
      return shared ? Merit.SHARED_BRIDGE : Merit.BRIDGE;
    }
    return shared ? Merit.SHARED_SUBNET : Merit.ROUTED;
  }

  private void write(DataOutputStream out) throws IOException {
    out.writeInt(Wire.VERSION);
    out.writeUTF(stack);
    for (Route route : routes) {
      out.writeUTF(route.nic().name());
      Blobs.writeBytes(out, route.nic().address().getAddress());
      out.writeByte(route.nic().subnet().prefix());
      out.writeBoolean(route.nic().bridge());
      out.writeShort(route.port());
    }
  }
}
