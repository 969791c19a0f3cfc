package org.jbtl.btl.pcie.internal;

import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * Both ends of the two areas that a pair of ranks share. It outlives an endpoint, since the areas
 * do: a peer that is removed and added again carries on with the same counts.
 */
final class Channel {
  /** The farewell of a rank that has closed its module. */
  static final long CLOSED = 0x6465_736f_6c63L;

  /** The farewell of a rank that has given this peer up. */
  static final long GAVE_UP = 0x7075_6576_6167L;

  final FifoReader reader;
  final FifoWriter writer;
  final Grants grants;
  private final byte[] peerAddress;
  private final long localArea;
  private final long remoteArea;
  private boolean parted;
  private long lastHeard;
  private volatile long silentNanos;

  Channel(Driver driver, Driver.PeerPath path, byte[] peerAddress, int salt, int longest) {
    this.peerAddress = peerAddress.clone();
    localArea = path.localArea();
    remoteArea = path.remoteArea();
    boolean fenced = driver.combinesWrites();
    reader = new FifoReader(driver.layout(), localArea, remoteArea, salt, fenced, longest);
    writer = new FifoWriter(driver.layout(), localArea, remoteArea, salt, fenced);
    grants = new Grants(localArea, remoteArea);
  }

  /** Returns whether the channel can serve a peer with this address again. */
  boolean canResume(byte[] address) {
    return !parted && Arrays.equals(address, peerAddress);
  }

  /** Tells the peer, once, that nothing more will come. It needs no room in the FIFO. */
  void part(long farewell) {
    if (!parted) {
      parted = true;
      VarHandle.fullFence();
      AreaLayout.write(remoteArea + AreaLayout.FAREWELL, farewell);
      VarHandle.fullFence();
    }
  }

  /** Returns the peer's farewell, or 0. */
  long farewell() {
    return AreaLayout.read(localArea + AreaLayout.FAREWELL);
  }

  /** Sends a heartbeat and listens for the peer's. Only the heartbeat's thread calls this. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // there is one writer
  void beat(long count, long elapsedNanos) {
    AreaLayout.write(remoteArea + AreaLayout.HEARTBEAT, count);
    long heard = AreaLayout.read(localArea + AreaLayout.HEARTBEAT);
    silentNanos = heard == lastHeard ? silentNanos + elapsedNanos : 0;
    lastHeard = heard;
  }

  /** Returns for how long this process has run without hearing the peer's heartbeat. */
  long silentNanos() {
    return silentNanos;
  }
}
