package org.jbtl.btl.xpmem.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.WakeUp;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.xpmem.internal.copy.SingleCopy;
import org.jbtl.btl.xpmem.internal.ring.Mailbox;
import org.jbtl.btl.xpmem.internal.ring.NamedFile;
import org.jbtl.btl.xpmem.internal.ring.RingLayout;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.btl.xpmem.internal.ring.WakeUpPipe;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jspecify.annotations.Nullable;

/** One rank's mailbox, and the rings that peers have opened in it. */
final class XpmemModule extends BtlModule {
  private static final int ADDRESS_BYTES = 28;

  /** How long the file keeps its name for neighbours that do not open it. */
  private static final long NAME_NANOS = 10_000_000_000L;

  private final SharedFile file;
  private final Arena arena = Arena.ofShared();
  private final Mailbox mailbox;
  private final SingleCopy singleCopy;

  /** The ranks on this host, in order; a rank's index is its place in every mailbox. */
  private final int[] localRanks;

  private final @Nullable XpmemEndpoint[] neighbours;
  private final int ringCapacity;
  private final long openedAt = System.nanoTime();

  /** How many neighbours are in other containers, until the file has lost its name. */
  private int awaitedOpeners;

  private XpmemEndpoint[] senders = {};
  private long doorbell;

  /** Counts the messages from all peers. */
  int arrivals;

  private @Nullable WakeUpPipe pipe;
  private boolean pipeRefused;

  XpmemModule(Job job, SharedFile file, int[] localRanks, int hiddenRanks, int ringCapacity)
      throws IOException {
    super(job, XpmemComponent.COMMON, limits(job, ringCapacity), capabilities(job));
    this.file = file;
    this.awaitedOpeners = hiddenRanks;
    int neighbourCount = localRanks.length;
    this.localRanks = localRanks;
    this.neighbours = new XpmemEndpoint[neighbourCount];
    this.ringCapacity = ringCapacity;
    this.mailbox = new Mailbox(file.handle(), neighbourCount, ringCapacity, true, arena);
    long afterRings = Mailbox.bytes(neighbourCount, ringCapacity);
    try {
      singleCopy =
          new SingleCopy(job, file.handle(), afterRings, neighbourCount, ownPlace(), arena);
    } catch (RuntimeException e) {
      arena.close();
      throw e;
    }
  }

  @Override
  public byte[] address() {
    return ByteBuffer.allocate(ADDRESS_BYTES)
        .putInt(Mailbox.VERSION)
        .putInt(SingleCopy.VERSION)
        .putInt(ringCapacity)
        .putInt(neighbours.length)
        .putInt(file.handle().descriptor())
        .putLong(file.handle().token())
        .array();
  }

  @Override
  public MemorySegment allocateMemory(long size, Arena lifetime) {
    return SharedPool.allocate(size, lifetime);
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() == job().self().rank()) {
      throw new UnavailableException("it does not connect a rank to itself");
    }
    if (!peer.local()) {
      throw new UnavailableException("the peer is on another host");
    }
    ByteBuffer fields = ByteBuffer.wrap(address);
    if (address.length != ADDRESS_BYTES
        || fields.getInt() != Mailbox.VERSION
        || fields.getInt() != SingleCopy.VERSION) {
      throw new UnavailableException("the peer's shared memory has another version of the layout");
    }
    if (fields.getInt() != ringCapacity || fields.getInt() != neighbours.length) {
      throw new UnavailableException("the peer has another btl_xpmem_ring_size");
    }
    SharedFile.Handle theirs = new SharedFile.Handle(peer.pid(), fields.getInt(), fields.getLong());
    XpmemEndpoint endpoint = reach(peer, theirs);
    if (singleCopy.isForced() && peer.visible()) {
      endpoint.checkForcedMechanism();
    }
    neighbours[Arrays.binarySearch(localRanks, peer.rank())] = endpoint;
    doorbell = -1; // its ring may have arrived already
    return endpoint;
  }

  @Override
  protected int poll() {
    if (mailbox.doorbell() != doorbell) {
      answerDoorbell();
    }
    int work = 0;
    for (XpmemEndpoint sender : senders) {
      work += sender.receive();
    }
    return singleCopy.isBusy() ? work + singleCopy.advance() : work;
  }

  @Override
  protected boolean watch(WakeUp wakeUp) {
    if (pipeRefused || singleCopy.isBusy()) {
      return false;
    }
    try {
      if (pipe == null) {
        pipe = WakeUpPipe.open();
      }
      // A message may have crossed the request, so only one that a poll has followed is a promise.
      return pipe.watch(wakeUp) && mailbox.arm(pipe.name());
    } catch (IOException e) {
      Log.debug("xpmem is polled, since it has no pipe to sleep on: " + e);
      pipeRefused = true;
      return false;
    }
  }

  @Override
  protected void expose(Registration registration) {
    singleCopy.expose(registration);
  }

  @Override
  protected void conceal(Registration registration) {
    singleCopy.conceal(registration);
  }

  @Override
  protected void tick(long nanoTime) {
    if (awaitedOpeners > 0
        && (mailbox.openers() >= awaitedOpeners || nanoTime - openedAt > NAME_NANOS)) {
      file.unlink();
      awaitedOpeners = 0;
    }
    for (XpmemEndpoint neighbour : neighbours) {
      if (neighbour != null && neighbour.hasLeft()) {
        answerDoorbell();
        neighbour.drainAndFail();
      }
    }
  }

  @Override
  protected void release() {
    singleCopy.close();
    mailbox.markClosed();
    arena.close();
    try (WakeUpPipe _ = pipe) {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  SingleCopy singleCopy() {
    return singleCopy;
  }

  @Nullable Registration registration(
      int slot, long secret, long offset, long length, Access needed) {
    return verify(slot, secret, offset, length, needed);
  }

  /** Maps a peer's mailbox until {@code lifetime} is closed. */
  Mailbox mailboxAt(SharedFile.Handle theirs, Arena lifetime) throws IOException {
    return new Mailbox(theirs, neighbours.length, ringCapacity, false, lifetime);
  }

  /** Returns this rank's place among the senders in every mailbox. */
  int ownPlace() {
    return Arrays.binarySearch(localRanks, job().self().rank());
  }

  void forget(XpmemEndpoint endpoint) {
    neighbours[endpoint.place()] = null;
    BtlException failure = endpoint.failure();
    if (failure != null && failure.reason() == BtlException.Reason.PEER_LOST) {
      singleCopy.onDeath(endpoint.place());
    }
    listSenders();
  }

  private XpmemEndpoint reach(Peer peer, SharedFile.Handle theirs) throws UnavailableException {
    int place = Arrays.binarySearch(localRanks, peer.rank());
    try {
      if (peer.visible()) {
        theirs.check();
        return new XpmemEndpoint(this, peer, place, theirs, null);
      }
      NamedFile named =
          NamedFile.open(job().parameters().get(XpmemComponent.DIRECTORY), theirs.token());
      XpmemEndpoint endpoint =
          new XpmemEndpoint(this, peer, place, named.handle(job().self().pid()), named);
      endpoint.reportOpened();
      pipeRefused = true; // that peer could not write to it
      return endpoint;
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot reach the peer's shared memory"
              + (peer.visible() ? "" : ", from another user or container")
              + ": "
              + e.getMessage());
    }
  }

  private void answerDoorbell() {
    doorbell = mailbox.doorbell();
    for (int place = 0; place < neighbours.length; place++) {
      XpmemEndpoint neighbour = neighbours[place];
      if (neighbour != null && mailbox.takeArrival(place)) {
        neighbour.listen(mailbox);
      }
    }
    listSenders();
  }

  private void listSenders() {
    List<XpmemEndpoint> listening = new ArrayList<>();
    for (XpmemEndpoint neighbour : neighbours) {
      if (neighbour != null && neighbour.isListening()) {
        listening.add(neighbour);
      }
    }
    senders = listening.toArray(new XpmemEndpoint[0]);
  }

  private static Set<Capability> capabilities(Job job) {
    Set<Capability> offered =
        EnumSet.of(Capability.PEEK, Capability.LATE_PEERS); // it reaches no late one

    offered.addAll(SingleCopy.capabilities(job.parameters()));
    return offered;
  }

  private static Limits limits(Job job, int ringCapacity) {
    return XpmemComponent.COMMON
        .limits(job.parameters())
        .cappedAt(RingLayout.maxMessage(ringCapacity), Long.MAX_VALUE);
  }
}
