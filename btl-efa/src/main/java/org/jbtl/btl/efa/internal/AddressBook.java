package org.jbtl.btl.efa.internal;

import java.io.File;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jspecify.annotations.Nullable;

/**
 * Admits peers to the address vector. Entries are never removed, because providers do not allow
 * that while operations are in flight; a peer that is added again gets its old one.
 */
final class AddressBook {
  private static final String SHARED_MEMORY = "shm";
  private static final String SHARED_MEMORY_SCHEME = "fi_shm://";

  private final Hardware hardware;
  private final Map<String, Long> inserted = new HashMap<>();

  AddressBook(Hardware hardware, Peer self) {
    this.hardware = hardware;
    // The shm provider would delete its file from the signal handlers that it is not allowed.
    File file = backingFile(self, hardware.port.name());
    if (file != null) {
      file.deleteOnExit();
    }
  }

  /** Returns the number by which operations name the peer. */
  long admit(Peer peer, EfaAddress peerAddress) throws UnavailableException {
    if (!peerAddress.dialect().equals(hardware.dialect)) {
      throw new UnavailableException(
          "this rank uses "
              + hardware.dialect
              + ", and "
              + peer
              + " uses "
              + peerAddress.dialect());
    }
    if (hardware.addressFormat != Fi.ADDR_STR
        && peerAddress.name().length != hardware.port.name().length) {
      throw new UnavailableException("the peer's endpoint name has the wrong length");
    }
    InetAddress host = hardware.hostIn(peerAddress.name());
    if (!peer.local()
        && (hardware.provider.equals(SHARED_MEMORY)
            || (host != null && host.isLoopbackAddress()))) {
      throw new UnavailableException("the device reaches only this host");
    }
    String name = textOf(peerAddress.name());
    Long address = inserted.get(name);
    if (address == null) {
      address = hardware.port.insert(peerAddress.name());
      inserted.put(name, address);
    }
    return address;
  }

  /** Deletes the file that the shm provider leaves behind when its process is killed. */
  void clearUpAfter(Peer peer, EfaAddress peerAddress) {
    File file = backingFile(peer, peerAddress.name());
    if (file != null && !new File("/proc/" + peer.pid() + "/exe").exists()) {
      boolean _ = file.delete(); // another survivor may have been first
    }
  }

  private static @Nullable File backingFile(Peer owner, byte[] name) {
    String text = textOf(name).trim();
    return owner.visible()
            && text.startsWith(SHARED_MEMORY_SCHEME + owner.pid() + ":")
            && text.lastIndexOf('/') < SHARED_MEMORY_SCHEME.length()
        ? new File("/dev/shm", text.substring(SHARED_MEMORY_SCHEME.length()))
        : null;
  }

  private static String textOf(byte[] name) {
    return new String(name, StandardCharsets.ISO_8859_1);
  }
}
