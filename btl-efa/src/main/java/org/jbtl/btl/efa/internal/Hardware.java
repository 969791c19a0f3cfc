package org.jbtl.btl.efa.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Device;
import org.jbtl.btl.efa.internal.fabric.Domain;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Port;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** What a module holds of a device: a share of its domain, an endpoint and registered buffers. */
final class Hardware implements AutoCloseable {
  private static final int SHORT_FRAME = 640;
  private static final int SHORT_SLOTS = 64;
  private static final int MEDIUM_FRAME = 16 * 1024;
  private static final int MEDIUM_SLOTS = 8;
  private static final int LONG_SLOTS = 2;

  final Domain domain;
  final Port port;
  final Slabs slabs;
  final Limits limits;
  final long capabilities;
  final String provider;

  /** Whether the provider runs over TCP, whose one stream keeps writes in order. */
  final boolean isStream;

  final String device;
  final String dialect;
  final int addressFormat;
  final int receiveCount;
  final SlotPool receiveSlots;
  final SlotPool shortSlots;
  private final SlotPool mediumSlots;
  private final SlotPool longSlots;

  private Hardware(Job job, Device device, Domain domain, Port port, Slabs slabs)
      throws UnavailableException {
    this.domain = domain;
    this.port = port;
    this.slabs = slabs;
    long longest = port.limits().message() - Frame.HEADER_BYTES;
    if (longest < Limits.MIN_SEND) {
      throw new UnavailableException(
          "messages of " + port.limits().message() + " bytes are too short");
    }
    limits =
        EfaParameters.limits(device.provider(), job.parameters())
            .cappedAt(longest, port.limits().rma());
    capabilities = device.capabilities();
    provider = device.provider();
    isStream = provider.startsWith("tcp");
    this.device = device.toString();
    dialect = device.dialect();
    addressFormat = device.addressFormat();
    int frame = Frame.HEADER_BYTES + limits.maxSend();
    long wanted = Math.max(2, job.parameters().get(EfaParameters.RECEIVE_MEMORY) / frame);
    receiveCount = (int) Math.min(wanted, port.receiveDepth());
    receiveSlots = new SlotPool(slabs, frame, receiveCount, LONG_SLOTS);
    shortSlots = new SlotPool(slabs, SHORT_FRAME, SHORT_SLOTS, SHORT_SLOTS);
    mediumSlots = new SlotPool(slabs, MEDIUM_FRAME, MEDIUM_SLOTS, MEDIUM_SLOTS);
    longSlots = new SlotPool(slabs, frame, LONG_SLOTS, LONG_SLOTS);
  }

  /** Opens it all, or nothing. */
  static Hardware open(Job job, Device device) throws UnavailableException {
    Domain domain = acquireDomain(device, job.parameters());
    Slabs slabs = new Slabs(domain);
    Port port = null;
    try {
      port = Port.open(domain, device, job.peers().size());
      return new Hardware(job, device, domain, port, slabs);
    } catch (UnavailableException | RuntimeException | Error e) {
      if (port != null) {
        port.close();
      }
      slabs.close();
      domain.release();
      throw e;
    }
  }

  static Domain acquireDomain(Device device, Parameters values) throws UnavailableException {
    return Domain.acquire(
        device, CacheLimits.of(device, values), values.get(EfaParameters.MR_CACHE_GLOBAL));
  }

  SlotPool poolFor(long frameLength) {
    return frameLength <= SHORT_FRAME
        ? shortSlots
        : frameLength <= MEDIUM_FRAME ? mediumSlots : longSlots;
  }

  /** Returns the IP address in an endpoint's name, if the provider's names have one. */
  @Nullable InetAddress hostIn(byte[] name) {
    try {
      return switch (addressFormat) {
        case Fi.SOCKADDR_IN -> InetAddress.getByAddress(Arrays.copyOfRange(name, 4, 8));
        case Fi.SOCKADDR_IN6 -> InetAddress.getByAddress(Arrays.copyOfRange(name, 8, 24));
        default -> null;
      };
    } catch (UnknownHostException e) {
      throw new AssertionError("both lengths are those of addresses", e);
    }
  }

  /** Closes the endpoint, runs {@code whileQuiet}, and only then lets go of the memory. */
  void close(Runnable whileQuiet) {
    port.close();
    try {
      whileQuiet.run();
    } finally {
      slabs.close();
      domain.release();
    }
  }

  @Override
  public void close() {
    close(() -> {});
  }
}
