package org.jbtl.btl.pcie.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.Span;

/** Shows a real driver each rank as a host of its own, and can stop its rank's heartbeat. */
final class RelocatedDriver implements Driver {
  private final Driver real;
  private volatile boolean dead;

  RelocatedDriver(Driver real) {
    this.real = real;
  }

  /** From now on peers hear nothing, not even a farewell. */
  void die() {
    dead = true;
  }

  @Override
  public PeerPath connect(Peer peer, byte[] address, Counters counters)
      throws UnavailableException {
    return real.connect(Rig.elsewhere(peer.rank()), address, counters);
  }

  @Override
  public String renew() {
    return dead ? "the test has killed this rank" : real.renew();
  }

  @Override
  public String name() {
    return real.name();
  }

  @Override
  public AreaLayout layout() {
    return real.layout();
  }

  @Override
  public Set<Capability> capabilities() {
    return real.capabilities();
  }

  @Override
  public boolean combinesWrites() {
    return real.combinesWrites();
  }

  @Override
  public byte[] address() {
    return real.address();
  }

  @Override
  public boolean reaches(Span memory) {
    return real.reaches(memory);
  }

  @Override
  public MemorySegment allocate(long size, Arena arena) {
    return real.allocate(size, arena);
  }

  @Override
  public void close() {
    real.close();
  }
}
