package org.jbtl.btl.efa.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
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
import org.jbtl.btl.efa.internal.fabric.Device;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Port;
import org.jbtl.btl.efa.internal.fabric.Queues;
import org.jbtl.btl.efa.internal.fabric.Queues.Fault;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.btl.internal.SparseTable;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Entropy;
import org.jspecify.annotations.Nullable;

/**
 * One libfabric endpoint and the peers that it reaches. A message costs one native call to send and
 * one to receive; its buffer is posted again by the next poll, when any answer has already left.
 */
final class EfaModule extends BtlModule {
  /** How long closing waits for a peer to confirm frames that the provider says have left. */
  private static final long CONFIRMATION_NANOS = 200_000_000;

  private static final int TICKS_PER_SWEEP = 10;
  private static final Counter DROPPED = Counter.named("foreign_frames");

  final Hardware hardware;
  final EfaAddress ownAddress;
  final KeyDirectory directory;
  final NativeRma rma;
  final long maxMemcpy;
  private final Port port;
  private final Queues queues;
  private final long token;
  private final AddressBook addresses;
  private final Faults faults;
  private final @Nullable KeepAliveListener keepAlives;

  /** The same endpoints, by rank and as a list. */
  private final SparseTable<EfaEndpoint> byRank = new SparseTable<>();

  private final List<EfaEndpoint> present = new ArrayList<>();

  private final ArrayDeque<SendQueue> retrying = new ArrayDeque<>();
  private @Nullable EfaEndpoint draining;
  private boolean peersReachDevices = true;
  private int unposted;
  private int ticks;
  private boolean closing;
  private long closingSince;

  /** Sends, reads and writes that the provider has yet to complete. */
  int inFlight;

  @SuppressWarnings("this-escape") // the parts only keep the reference
  private EfaModule(Job job, Hardware hardware) throws UnavailableException {
    super(job, EfaParameters.COMMON, hardware.limits, capabilitiesOf(hardware, job.parameters()));
    this.hardware = hardware;
    port = hardware.port;
    queues = port.queues();
    token = new Entropy().nextLong() >>> (Long.SIZE - Frame.TOKEN_BITS);
    maxMemcpy =
        has(Capability.SEND_IN_PLACE)
            ? job.parameters().get(EfaParameters.MAX_MEMCPY_SIZE)
            : Long.MAX_VALUE;

    addresses = new AddressBook(hardware, job.self());
    rma = new NativeRma(this, job);
    directory = new KeyDirectory(hardware.slabs, has(Capability.GET));
    unposted = hardware.receiveCount;
    long status = postReceives();
    if (status != 0) {
      throw new UnavailableException("fi_recv failed: " + describe(status));
    }
    keepAlives = KeepAliveListener.open(job, hardware.hostIn(port.name()));
    faults = new Faults(this, keepAlives == null ? 0 : keepAlives.timeout().toNanos());
    ownAddress =
        new EfaAddress(
            hardware.dialect,
            port.name(),
            token,
            job.parameters().get(EfaParameters.WINDOW),
            hardware.capabilities,
            port.limits().dataBytes(),
            directory.remoteAddress(),
            directory.remoteKey(),
            keepAlives == null ? null : keepAlives.address());
  }

  /** Opens a module; a failure leaves nothing open. */
  static EfaModule open(Job job, Device device) throws UnavailableException {
    Hardware hardware = Hardware.open(job, device);
    try {
      return new EfaModule(job, hardware);
    } catch (UnavailableException | RuntimeException | Error e) {
      hardware.close();
      throw e;
    }
  }

  @Override
  public byte[] address() {
    return ownAddress.toBytes();
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    if (peer.rank() < 0 || peer.rank() >= Job.MAX_RANKS || endpointOf(peer.rank()) != null) {
      throw new UnavailableException(peer + " is already connected, or not in the job");
    }
    EfaAddress theirs = EfaAddress.parse(address);
    EfaEndpoint endpoint = new EfaEndpoint(this, peer, theirs, addresses.admit(peer, theirs));
    if (keepAlives != null && theirs.keepAlive() != null && !peer.visible()) {
      endpoint.deadlines.watch(keepAlives.lineTo(theirs.keepAlive()));
    }
    peersReachDevices &= (theirs.capabilities() & Fi.HMEM) != 0;
    byRank.put(peer.rank(), endpoint);
    present.add(endpoint);
    return endpoint;
  }

  @Override
  protected int poll() {
    int work = draining == null && unposted == 0 && retrying.isEmpty() ? 0 : catchUp();
    if (!queues.fetch()) {
      onFault(queues.completionFault());
      return work + 1;
    }
    for (; queues.advance(); work++) {
      onCompletion();
    }
    return work;
  }

  @Override
  protected void tick(long nanoTime) {
    Fault event = queues.eventFault();
    if (event != null) {
      faults.onAnonymous("the provider reported an error: " + event.text());
    }
    faults.tick(nanoTime);
    if (keepAlives != null) {
      keepAlives.tick();
    }
    for (int i = 0; i < present.size(); i++) {
      if (present.get(i).failure() == null) {
        present.get(i).deadlines.tick(nanoTime);
      }
    }
    if (++ticks % TICKS_PER_SWEEP == 0) {
      hardware.domain.sweep(counters());
    }
  }

  @Override
  protected boolean hasUnsentData() {
    boolean first = !closing;
    if (first) {
      closing = true;
      closingSince = System.nanoTime();
    }
    boolean patient = System.nanoTime() - closingSince < CONFIRMATION_NANOS;
    boolean unsent = false;
    for (EfaEndpoint endpoint : present) {
      if (!endpoint.isLost() && endpoint.unacknowledged() > 0) {
        if (first) {
          endpoint.ping(); // injected frames have no completion, but one behind them does
        }
        unsent |= patient || !endpoint.sendQueue.isIdle();
      }
    }
    return unsent;
  }

  @Override
  protected void expose(Registration registration) {
    Span memory = registration.memory();
    if (has(Capability.GET)
        && hardware.domain.reaches(memory)
        && (memory.isNative() || peersReachDevices)
        && registration.key().slot() < KeyDirectory.SLOTS) {
      Entry<Region> entry = hardware.domain.expose(memory, registration.access(), counters());
      if (entry != null) {
        directory.publish(registration, entry);
      }
    }
  }

  @Override
  @SuppressWarnings("unchecked") // expose attached it
  protected void conceal(Registration registration) {
    directory.withdraw(registration);
    hardware.domain.giveBack(
        (Entry<Region>) Objects.requireNonNull(registration.attachment()), counters());
  }

  @Override
  protected void release() {
    if (keepAlives != null) {
      keepAlives.close();
    }
    hardware.close(this::retireOperations);
  }

  void scheduleRetry(SendQueue sendQueue) {
    retrying.addLast(sendQueue);
  }

  /** Delivers an endpoint's held frames, and resumes in the next poll if a handler throws. */
  void drain(EfaEndpoint endpoint) {
    draining = endpoint;
    endpoint.deliverHeld();
    draining = null;
  }

  void forget(EfaEndpoint endpoint) {
    byRank.put(endpoint.peer().rank(), null);
    present.remove(endpoint);
    endpoint.deadlines.close();
    if (endpoint.hasTraffic()
        || Objects.requireNonNull(endpoint.failure()).reason() != Reason.CLOSED) {
      faults.onDeparture();
    }
    addresses.clearUpAfter(endpoint.peer(), endpoint.peerAddress);
  }

  private static Set<Capability> capabilitiesOf(Hardware hardware, Parameters values) {
    Set<Capability> offered = EnumSet.of(Capability.LATE_PEERS);
    // Another provider's domains may be networks that lead nowhere, unless the user has listed
    // them.
    if (values.get(EfaParameters.PROVIDER).equals(EfaParameters.EFA)
        || values.isSet(EfaParameters.DOMAIN)) {
      offered.add(Capability.RAIL);
    }
    if ((hardware.capabilities & Fi.READ) != 0) {
      offered.add(Capability.GET);
    }
    if ((hardware.capabilities & Fi.WRITE) != 0) {
      offered.add(Capability.PUT);
    }
    if ((hardware.capabilities & Fi.ATOMIC) != 0) {
      offered.add(Capability.ATOMICS);
    }
    // Registering memory for one message costs more than copying it.
    if (hardware.port.limits().messageRanges() > 1 && hardware.domain.isCheapToUse()) {
      offered.add(Capability.SEND_IN_PLACE);
    }
    return offered;
  }

  private int catchUp() {
    int work = 0;
    for (int i = retrying.size(); i > 0; i--) {
      work += retrying.removeFirst().retry();
    }
    long status = postReceives();
    if (status != 0) {
      faults.onAnonymous("fi_recv failed: " + describe(status));
    }
    if (draining != null) {
      drain(draining);
      work++;
    }
    return work;
  }

  /** Replaces the receive buffers that were used, and returns any error that will not pass. */
  private long postReceives() {
    SlotPool pool = hardware.receiveSlots;
    for (Slot slot; unposted > 0 && (slot = pool.take()) != null; unposted--) {
      long status = port.receive(slot.buffer, pool.capacity, slot.descriptor, slot.context);
      if (status != 0) {
        pool.give(slot);
        return status == -Fi.EAGAIN ? 0 : status;
      }
      slot.use = Slot.Use.RECEIVE;
    }
    return 0;
  }

  private void onCompletion() {
    long flags = queues.flags();
    if ((flags & Fi.REMOTE_WRITE) != 0) {
      onRemoteWrite(flags);
      return;
    }
    if (queues.context() == 0) {
      return;
    }
    Slot slot = hardware.slabs.at(queues.context());
    if (slot.use == Slot.Use.RECEIVE) {
      unposted++;
      slot.length = queues.length();
      onFrame(slot);
    } else {
      Objects.requireNonNull(slot.endpoint).onCompleted(slot, null);
    }
  }

  private void onFrame(Slot slot) {
    boolean ours =
        slot.length >= Frame.HEADER_BYTES
            && slot.length <= slot.pool.capacity
            && Frame.token(slot.buffer) == token;
    EfaEndpoint source = ours ? senderOf(Frame.source(slot.buffer)) : null;
    if (source != null) {
      source.onFrame(slot);
    } else {
      slot.pool.give(slot);
      counters().increment(DROPPED);
    }
  }

  private void onRemoteWrite(long flags) {
    if (port.limits().dataTakesReceive() && queues.context() != 0) {
      recycleReceive(hardware.slabs.at(queues.context()));
    }
    EfaEndpoint source = endpointOf(rma.sourceOf(queues.data()));
    if (source != null && (flags & Fi.REMOTE_CQ_DATA) != 0) {
      source.onData(rma.dataOf(queues.data()));
    }
  }

  private void onFault(Fault fault) {
    Slot slot = hardware.slabs.find(fault.context());
    if (slot == null) {
      faults.onAnonymous("an operation failed: " + fault.text());
    } else if (slot.use != Slot.Use.RECEIVE) {
      faults.onOperation(Objects.requireNonNull(slot.endpoint), slot, fault);
    } else {
      recycleReceive(slot);
      // Peers never send too much, and one whose connection broke sees the error itself.
      if (fault.code() == Fi.ETRUNC || Faults.meansPeerLost(fault.code())) {
        counters().increment(DROPPED);
      } else {
        faults.onAnonymous("a receive failed: " + fault.text());
      }
    }
  }

  private void recycleReceive(Slot slot) {
    unposted++;
    slot.pool.give(slot);
  }

  private @Nullable EfaEndpoint endpointOf(int rank) {
    return byRank.get(rank);
  }

  private @Nullable EfaEndpoint senderOf(int rank) {
    if (endpointOf(rank) == null) {
      admit(rank);
    }
    return endpointOf(rank);
  }

  /** Returns the registrations of operations that closing has cut short. */
  private void retireOperations() {
    for (Slot slot : hardware.slabs.slots()) {
      if (slot.endpoint != null) {
        slot.endpoint.retire(slot, null);
      }
    }
  }

  private String describe(long status) {
    return hardware.domain.library().describe(status);
  }
}
