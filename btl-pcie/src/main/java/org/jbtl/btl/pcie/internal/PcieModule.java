package org.jbtl.btl.pcie.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The module over one {@link Driver}, which it owns. */
final class PcieModule extends BtlModule {
  private static final Counter ORDINARY_ALLOCATIONS = Counter.named("ordinary_allocations");

  private final Driver driver;
  private final Heartbeat heartbeat;
  private final Duration peerTimeout;
  private final byte[] terms;
  private final Map<Integer, Channel> channels = new HashMap<>();
  private final @Nullable Registration[] exposed = new Registration[AreaLayout.GRANTS];
  private PcieEndpoint[] connected = {};

  private PcieModule(Driver driver, Job job) {
    super(
        job,
        PcieParameters.COMMON,
        PcieParameters.COMMON
            .limits(job.parameters())
            .cappedAt(driver.layout().longestMessage(), Long.MAX_VALUE),
        capabilities(driver));
    this.driver = driver;
    this.heartbeat = new Heartbeat(driver);
    this.peerTimeout = job.parameters().get(PcieParameters.PEER_TIMEOUT);
    this.terms = terms(driver);
  }

  /** Returns a module over an open driver, or closes the driver and throws. */
  static PcieModule over(Driver driver, Job job) {
    try {
      PcieModule module = new PcieModule(driver, job);
      module.heartbeat.start();
      return module;
    } catch (RuntimeException e) {
      driver.close();
      throw e;
    }
  }

  /** The address is one byte of length, the terms that ranks must share, and the driver's part. */
  @Override
  public byte[] address() {
    byte[] own = driver.address();
    byte[] address = new byte[1 + terms.length + own.length];
    ByteBuffer.wrap(address).put((byte) terms.length).put(terms).put(own);
    return address;
  }

  @Override
  public MemorySegment allocateMemory(long size, Arena arena) {
    MemorySegment memory = size > 0 && mayWrite() ? driver.allocate(size, arena) : null;
    if (memory != null) {
      return memory;
    }
    counters().increment(ORDINARY_ALLOCATIONS);
    return super.allocateMemory(size, arena);
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() == job().self().rank()) {
      throw new UnavailableException("it does not connect a rank to itself");
    }
    byte[] driverPart = driverPart(peer, address);
    for (PcieEndpoint other : connected) {
      if (other.peer().rank() == peer.rank()) {
        throw new UnavailableException(peer + " has been added already");
      }
    }
    Channel earlier = channels.get(peer.rank());
    if (earlier != null && !earlier.canResume(address)) {
      throw new UnavailableException(
          "the link to " + peer + " has ended; open the transport again on both ranks");
    }
    Driver.PeerPath path = driver.connect(peer, driverPart, counters());
    PcieEndpoint endpoint =
        new PcieEndpoint(this, peer, path, earlier == null ? open(peer, path, address) : earlier);
    if (earlier != null) {
      endpoint.discardBacklog(driver.layout().entries());
    }
    connected = Arrays.copyOf(connected, connected.length + 1);
    connected[connected.length - 1] = endpoint;
    for (int index = 0; index < exposed.length; index++) {
      Registration registration = exposed[index];
      if (registration != null) {
        endpoint.grant(index, registration);
      }
    }
    return endpoint;
  }

  @Override
  protected int poll() {
    int work = 0;
    for (PcieEndpoint endpoint : connected) {
      work += endpoint.poll();
    }
    return work;
  }

  @Override
  protected void tick(long nanoTime) {
    String trouble = heartbeat.trouble();
    for (PcieEndpoint endpoint : connected) {
      if (trouble != null) {
        endpoint.fail(Reason.PEER_LOST, trouble, null);
      } else if (endpoint.failure() == null) {
        endpoint.tick(nanoTime);
      }
    }
  }

  @Override
  protected void expose(Registration registration) {
    int index = reaches(registration.memory()) ? freeGrant() : -1;
    if (index < 0) {
      return;
    }
    boolean useful = connected.length == 0; // peers that are added later get their grants then
    for (PcieEndpoint endpoint : connected) {
      useful |= endpoint.grant(index, registration);
    }
    if (useful) {
      exposed[index] = registration;
      registration.expose(0, 0, Grants.detailOf(index), null);
    }
  }

  @Override
  protected void conceal(Registration registration) {
    int index = Grants.indexOf(registration.key());
    exposed[index] = null;
    for (PcieEndpoint endpoint : connected) {
      endpoint.revoke(index);
    }
  }

  @Override
  protected void release() {
    heartbeat.stop();
    if (driver.renew() == null) {
      for (Channel channel : channels.values()) {
        channel.part(Channel.CLOSED);
      }
    }
    driver.close();
  }

  boolean reaches(Span memory) {
    return driver.reaches(memory);
  }

  /** Returns whether the hardware was still this job's at the last heartbeat. */
  boolean mayWrite() {
    return heartbeat.trouble() == null;
  }

  String driverName() {
    return driver.name();
  }

  Duration peerTimeout() {
    return peerTimeout;
  }

  void forget(PcieEndpoint endpoint) {
    List<PcieEndpoint> rest = new ArrayList<>(Arrays.asList(connected));
    rest.remove(endpoint);
    connected = rest.toArray(new PcieEndpoint[0]);
  }

  private Channel open(Peer peer, Driver.PeerPath path, byte[] address) {
    Channel channel = new Channel(driver, path, address, (int) job().id(), limits().maxSend());
    channels.put(peer.rank(), channel);
    heartbeat.add(channel);
    return channel;
  }

  private int freeGrant() {
    for (int index = 0; index < exposed.length; index++) {
      if (exposed[index] == null) {
        return index;
      }
    }
    return -1;
  }

  private byte[] driverPart(Peer peer, byte[] address) throws UnavailableException {
    int end = address.length == 0 ? 1 : 1 + Byte.toUnsignedInt(address[0]);
    if (end > address.length) {
      throw new UnavailableException("the address of " + peer + " is malformed");
    }
    if (!Arrays.equals(terms, 0, terms.length, address, 1, end)) {
      throw new UnavailableException(
          "this rank has "
              + new String(terms, UTF_8)
              + ", but "
              + peer
              + " has "
              + new String(address, 1, end - 1, UTF_8)
              + ": give every rank the same release, window and btl_pcie_ parameters");
    }
    return Arrays.copyOfRange(address, end, address.length);
  }

  private static Set<Capability> capabilities(Driver driver) {
    Set<Capability> offered = EnumSet.of(Capability.PEEK);
    offered.addAll(driver.capabilities());
    return offered;
  }

  private static byte[] terms(Driver driver) {
    AreaLayout layout = driver.layout();
    String text =
        "driver "
            + driver.name()
            + ", layout version "
            + AreaLayout.VERSION
            + ", "
            + layout.entries()
            + " FIFO entries and "
            + layout.bufferBytes()
            + " bytes of buffers";
    return text.getBytes(UTF_8);
  }
}
