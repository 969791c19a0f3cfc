package org.jbtl.engine.internal.dynamic;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jbtl.btl.internal.Identity;
import org.jbtl.btl.internal.Log;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.Uninterruptible;

/**
 * Listening sockets, and the callers that have proved their secret and wait for an accept.
 * Thread-safe.
 */
final class Port implements AutoCloseable {
  /** Keeps the name within MPI's 1,024 characters. */
  private static final int MOST_ADDRESSES = 16;

  private static final int MOST_UNPROVEN = 256;
  private static final int SECRET_BYTES = 16;
  private static final long LOOK_NANOS = 50_000_000;

  private final List<ServerSocket> listeners = new ArrayList<>();
  private final SequencedSet<Socket> unproven = new LinkedHashSet<>();
  private final BlockingQueue<PortConnection> waiting = new LinkedBlockingQueue<>();
  private final PortName name;
  private volatile boolean closed;

  /** Listens on the named interfaces, or on all that are up if none is named. */
  @SuppressWarnings("this-escape") // the threads start last
  Port(List<String> interfaces) {
    List<InetSocketAddress> places = new ArrayList<>();
    for (InetAddress address : addressesOf(interfaces)) {
      try {
        listeners.add(new ServerSocket(0, MOST_UNPROVEN, address));
        places.add(new InetSocketAddress(address, listeners.getLast().getLocalPort()));
      } catch (IOException e) {
        Log.debug("a port cannot listen on " + address + ": " + e);
      }
    }
    if (places.isEmpty()) {
      throw ErrorClass.PORT.error(
          "a port can listen on no interface; mpi_port_if_include is " + interfaces);
    }
    name =
        new PortName(
            Identity.hostName(), places, HexFormat.of().formatHex(Entropy.bytes(SECRET_BYTES)));
    listeners.forEach(listener -> Uninterruptible.start("jbtl-port", () -> listen(listener)));
  }

  String name() {
    return name.text();
  }

  /** Waits for the next caller. Meanwhile {@code check} is run now and then, and may throw. */
  PortConnection accept(Runnable check) {
    boolean interrupted = false;
    try {
      while (!closed) {
        try {
          PortConnection caller = waiting.poll(LOOK_NANOS, TimeUnit.NANOSECONDS);
          if (caller != null && caller.begin()) {
            return caller;
          }
          check.run();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      throw ErrorClass.PORT.error("the port has been closed");
    } finally {
      Uninterruptible.restore(interrupted);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    listeners.forEach(PortConnection::close);
    unproven.forEach(PortConnection::close);
    waiting.forEach(PortConnection::close);
  }

  private void listen(ServerSocket listener) {
    while (!closed) {
      try {
        Socket caller = listener.accept();
        note(caller);
        Uninterruptible.start("jbtl-port-caller", () -> admit(caller));
      } catch (IOException e) { // closed, or out of descriptors for now
        Uninterruptible.pause(closed ? 0 : LOOK_NANOS);
      }
    }
  }

  private synchronized void note(Socket caller) {
    if (unproven.size() == MOST_UNPROVEN) {
      PortConnection.close(unproven.removeFirst());
    }
    unproven.add(caller);
  }

  private void admit(Socket caller) {
    PortConnection proven = null;
    try {
      proven = PortConnection.admit(caller, name.secret());
    } catch (IOException e) {
      Log.debug("a port drops " + caller + ": " + e);
    }
    synchronized (this) {
      unproven.remove(caller);
      if (proven == null || closed) {
        PortConnection.close(caller);
      } else {
        waiting.add(proven);
      }
    }
  }

  /** Returns one address of each interface, loopback first. */
  private static List<InetAddress> addressesOf(List<String> interfaces) {
    List<InetAddress> addresses = new ArrayList<>();
    try {
      for (NetworkInterface device :
          Collections.list(NetworkInterface.getNetworkInterfaces()).reversed()) {
        Optional<InetAddress> best =
            device
                .inetAddresses()
                .filter(address -> !address.isLinkLocalAddress())
                .min(Comparator.comparingInt(address -> address.getAddress().length));
        if (best.isPresent()
            && device.isUp()
            && (interfaces.isEmpty() || interfaces.contains(device.getName()))) {
          // Made anew to shed the scope, which means nothing to a peer.
          addresses.add(
              device.isLoopback() ? 0 : addresses.size(),
              InetAddress.getByAddress(best.get().getAddress()));
        }
      }
    } catch (IOException e) {
      throw new MpiError(
          ErrorClass.PORT, "cannot list the network interfaces: " + e.getMessage(), e);
    }
    return addresses.subList(0, Math.min(addresses.size(), MOST_ADDRESSES));
  }
}
