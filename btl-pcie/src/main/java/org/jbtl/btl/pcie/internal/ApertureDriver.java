package org.jbtl.btl.pcie.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.KeyTable;
import org.jspecify.annotations.Nullable;

/**
 * The driver for any window that every rank can map. A put into a peer's part of the window is one
 * copy. A get is left to messages, so that the owner writes and nobody reads across the link.
 */
final class ApertureDriver implements Driver {
  private static final int ADDRESS_BYTES = 2 * Long.BYTES;

  private final Window window;
  private final WindowLayout division;
  private final Lease lease;
  private final WindowHeap heap;
  private final int rank;
  private final long heapAddress;
  private final long heapBytes;

  private ApertureDriver(Window window, WindowLayout division, Lease lease, int rank) {
    this.window = window;
    this.division = division;
    this.lease = lease;
    this.rank = rank;
    this.heapAddress = window.address() + division.heap(rank);
    this.heapBytes = division.heapBytes();
    this.heap = new WindowHeap(window, heapAddress, heapBytes);
    for (int writer = 0; writer < division.ranks(); writer++) {
      if (writer != rank) {
        layout().clear(window.address() + division.area(rank, writer));
      }
    }
    VarHandle.fullFence();
  }

  static ApertureDriver open(Job job) throws UnavailableException {
    Parameters values = job.parameters();
    Window window = map(values);
    try {
      WindowLayout division =
          WindowLayout.of(window, job.peers().size(), AreaLayout.wantedBy(values));
      Lease lease = Lease.take(window, job, values.get(PcieParameters.TAKEOVER_WAIT));
      return new ApertureDriver(window, division, lease, job.self().rank());
    } catch (UnavailableException | RuntimeException e) {
      window.close();
      throw e;
    }
  }

  /** Looks at the window without writing to it. */
  static List<String> probe(Parameters values) throws UnavailableException {
    try (Window window = map(values)) {
      WindowLayout pair = WindowLayout.of(window, 2, AreaLayout.wantedBy(values));
      Lease.requireVacant(window, values.get(PcieParameters.TAKEOVER_WAIT));
      WindowFile file = window.file();
      return List.of(
          "aperture: %s, %s of %s bytes; each of two ranks could allocate %s"
              .formatted(file.path(), file.kind().description, file.size(), pair.heapBytes()));
    }
  }

  @Override
  public String name() {
    return "aperture";
  }

  @Override
  public AreaLayout layout() {
    return division.layout();
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.PUT);
  }

  @Override
  public boolean combinesWrites() {
    return window.file().kind() == WindowFile.Kind.WRITE_COMBINING_BAR;
  }

  @Override
  public byte[] address() {
    byte[] address = new byte[ADDRESS_BYTES];
    ByteBuffer.wrap(address).putLong(lease.nonce()).putLong(window.size());
    return address;
  }

  @Override
  public PeerPath connect(Peer peer, byte[] address, Counters counters)
      throws UnavailableException {
    if (address.length != ADDRESS_BYTES || peer.rank() < 0 || peer.rank() >= division.ranks()) {
      throw new UnavailableException("the address of " + peer + " is malformed");
    }
    String trouble = lease.trouble();
    if (trouble != null) {
      throw new UnavailableException(trouble);
    }
    ByteBuffer fields = ByteBuffer.wrap(address);
    if (!lease.shows(peer.rank(), fields.getLong()) || fields.getLong() != window.size()) {
      throw new UnavailableException(
          peer + " does not share " + window + ": what it wrote to its own is not there");
    }
    return new WindowLink(peer.rank());
  }

  @Override
  public boolean reaches(Span memory) {
    return memory.isNative()
        && KeyTable.fits(memory.address() - heapAddress, memory.size(), heapBytes);
  }

  @Override
  public @Nullable MemorySegment allocate(long size, Arena arena) {
    return heap.allocate(size, arena);
  }

  @Override
  public @Nullable String renew() {
    String trouble = lease.trouble();
    if (trouble == null) {
      lease.beat();
    }
    return trouble;
  }

  @Override
  public void close() {
    lease.vacate();
    heap.close();
  }

  private static Window map(Parameters values) throws UnavailableException {
    String name = values.get(PcieParameters.APERTURE);
    if (name.isEmpty()) {
      throw new UnavailableException("no window is named: set btl_pcie_aperture");
    }
    return Window.map(name, WindowFile.SYSFS);
  }

  /** A region's address is an offset in its owner's heap. */
  private final class WindowLink implements PeerPath {
    private final long localArea;
    private final long remoteArea;
    private final Span peerHeap;
    private final Pieces pieces = new Pieces();

    WindowLink(int peer) {
      localArea = window.address() + division.area(rank, peer);
      remoteArea = window.address() + division.area(peer, rank);
      peerHeap = new Span().wrapAddress(window.address() + division.heap(peer), heapBytes);
    }

    @Override
    public long localArea() {
      return localArea;
    }

    @Override
    public long remoteArea() {
      return remoteArea;
    }

    @Override
    public boolean pin(int index, Span memory, Access access, Region region) {
      region.address = memory.address() - heapAddress;
      region.handle = 0;
      return true;
    }

    @Override
    public boolean start(Transfer transfer, Region[] targets) {
      for (int i = 0; i < transfer.remoteCount(); i++) {
        if (!KeyTable.fits(targets[i].address, targets[i].length, heapBytes)) {
          String what = "the peer granted memory outside its part of " + window;
          transfer.endpoint().fail(Reason.PROTOCOL, what, null);
          return true; // the core completes it, with the endpoint's failure
        }
      }
      transfer.complete(copy(transfer, targets));
      return true;
    }

    private @Nullable BtlException copy(Transfer transfer, Region[] targets) {
      try {
        for (pieces.start(transfer); pieces.next(Long.MAX_VALUE); ) {
          long to = Region.addressOf(pieces, transfer, targets);
          Span.copy(pieces.local(), pieces.localOffset(), peerHeap, to, pieces.length());
        }
      } catch (IllegalStateException e) { // a device that refused
        return transfer.endpoint().error(Reason.ACCESS, "cannot put: " + e.getMessage(), e);
      }
      // On PCIe, a read from the device returns only when the writes before it have landed.
      VarHandle.fullFence();
      AreaLayout.read(localArea + AreaLayout.FAREWELL);
      return null;
    }
  }
}
