package org.jbtl.btl;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.ProcessWatch;
import org.jbtl.btl.internal.rma.RmaProtocols;
import org.jbtl.btl.internal.rma.RmaWire;
import org.jbtl.btl.internal.wiring.Wiring;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.KeyTable;
import org.jspecify.annotations.Nullable;

/**
 * One open device or mechanism of a transport, with an {@link Endpoint} for each peer it reaches.
 *
 * <p>One thread drives a module at a time; callers that have several lock around it. The module has
 * no thread of its own: handlers and completions run inside {@link #progress()}.
 *
 * <p>A transport implements {@link #address}, {@link #connect}, {@link #poll} and {@link #release}.
 * The core supplies queueing, free lists, keys, RMA over messages and the watch on local peers.
 */
public abstract class BtlModule implements AutoCloseable {
  private static final int TAGS = 256;
  private static final long LAST_MESSAGE_NANOS = 20_000_000;
  private static final int RMA_HEADER_ROOM = 128;

  private final Job job;
  private final CommonParameters common;
  private final String name;
  private final Limits limits;
  private final int capabilityBits;
  private final Counters counters = new Counters();
  private final @Nullable MessageHandler[] handlers = new MessageHandler[TAGS];
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final ArrayDeque<Endpoint> backlogged = new ArrayDeque<>();
  private final ArrayDeque<Endpoint> failed = new ArrayDeque<>();
  private final ArrayDeque<Descriptor> finished = new ArrayDeque<>();
  private final Descriptors descriptors;
  private final KeyTable<Registration> keys = new KeyTable<>();
  private final Timers timers = new Timers();
  private @Nullable ErrorHandler errorHandler;
  private boolean hasDeferred;
  private boolean progressing;
  private boolean closed;
  private int pollsUntilClock = 1;
  private @Nullable RmaProtocols protocols;
  @Nullable RemoteDataHandler remoteDataHandler;

  /** Null unless peers are added on first use. */
  @Nullable Wiring wiring;

  /** Creates a module of the component that declared {@code common}. */
  protected BtlModule(
      Job job, CommonParameters common, Limits limits, Set<Capability> capabilities) {
    this.job = job;
    this.common = common;
    this.name = common.component();
    this.limits = limits;
    int bits = 0;
    for (Capability each : capabilities) {
      bits |= bitOf(each);
    }
    capabilityBits = bits;
    this.descriptors = new Descriptors(limits, common, job.parameters());
  }

  /** Returns the name of the module's component. */
  public final String name() {
    return name;
  }

  /** Returns the job that the module serves. */
  public final Job job() {
    return job;
  }

  /** Returns what the module can carry. */
  public final Limits limits() {
    return limits;
  }

  /** Returns the most bytes that {@link Endpoint#inject} takes. */
  public final int injectLimit() {
    return limits.inline() - RMA_HEADER_ROOM;
  }

  /** Returns whether the module does something natively. */
  public final boolean has(Capability capability) {
    return (capabilityBits & bitOf(capability)) != 0;
  }

  @SuppressWarnings("EnumOrdinal") // the bits never leave this object
  private static int bitOf(Capability capability) {
    return 1 << capability.ordinal();
  }

  /** Returns the counts that belong to no single peer, such as those of a registration cache. */
  public final Counters counters() {
    return counters;
  }

  /** Returns the endpoints that have not failed or been removed. */
  public final List<Endpoint> endpoints() {
    return List.copyOf(endpoints);
  }

  /** Returns whether no accepted send or transfer is unfinished. */
  public final boolean isIdle() {
    return !hasDeferred && endpoints.stream().noneMatch(Endpoint::isBusy);
  }

  /** Returns what a peer's module needs in order to {@linkplain #addPeer add} this one. */
  public abstract byte[] address();

  /**
   * Makes an endpoint for a peer, at any time. Both sides add each other before either sends.
   *
   * @throws UnavailableException with the reason, if this module cannot reach the peer
   */
  public final Endpoint addPeer(Peer peer, byte[] address) throws UnavailableException {
    checkOpen();
    Endpoint endpoint = connect(peer, address);
    if (peer.visible() && peer.pid() != job.self().pid()) {
      endpoint.watch = new ProcessWatch(peer.pid());
    }
    endpoints.add(endpoint);
    return endpoint;
  }

  /**
   * Releases an endpoint without telling the peer or the error handler. Its pending operations
   * complete with {@code CLOSED} in the next {@code progress}. Not to be called from a handler.
   */
  public final void removePeer(Endpoint endpoint) {
    checkNotProgressing("removePeer");
    if (endpoints.remove(endpoint)) {
      endpoint.fail(
          Reason.CLOSED, closed ? "the transport was closed" : "the peer was removed", null);
      failed.remove(endpoint);
      endpoint.tearDown();
    }
  }

  /** Sets the handler for a tag. Set it before any peer may send that tag. */
  public final void onMessage(int tag, MessageHandler handler) {
    Endpoint.checkTag(tag);
    setHandler(tag, handler);
  }

  /** Sets who learns of puts that carry completion data. */
  public final void onRemoteData(RemoteDataHandler handler) {
    remoteDataHandler = Objects.requireNonNull(handler);
  }

  /** Sets who learns of lost peers. Without one, only operations on the peer report the loss. */
  public final void onError(ErrorHandler handler) {
    errorHandler = handler;
  }

  /** Returns a fragment with {@code length} bytes to fill, or null under back-pressure. */
  public final @Nullable Fragment allocate(int length) {
    checkOpen();
    if (length < 0 || length > limits.maxSend()) {
      throw new IllegalArgumentException(
          "a fragment of "
              + length
              + " bytes is not from 0 to the "
              + limits.maxSend()
              + " that "
              + name
              + " allows");
    }
    return descriptors.takeFragment(length);
  }

  /**
   * Returns a fragment that starts with {@code reserve} bytes for the caller's header and goes on
   * with as much of {@code data} as fits, up to {@code maxLength}: in place if it is contiguous,
   * else packed. The convertor moves past it. Returns null under back-pressure.
   */
  public final @Nullable Fragment prepareSource(Convertor data, int reserve, long maxLength) {
    int room = Math.max(0, limits.maxSend() - reserve);
    int length = Math.clamp(Math.min(maxLength, data.remaining()), 0, room);
    Fragment fragment = allocate(data.isContiguous() ? reserve : reserve + length);
    if (fragment == null) {
      return null;
    }
    if (data.isContiguous()) {
      fragment.body().wrap(data.memory(), data.position(), length);
      data.seek(data.position() + length);
    } else {
      fragment.packOrFree(data, reserve);
    }
    return fragment;
  }

  /**
   * Returns zeroed memory of the kind that peers reach fastest through this module. It lives until
   * {@code arena} is closed, and must not be used after the module is.
   */
  public MemorySegment allocateMemory(long size, Arena arena) {
    return arena.allocate(size, Long.BYTES);
  }

  /**
   * Opens any kind of memory to peers' puts, gets and atomics, until the result is closed. The span
   * is copied, and may be reused at once.
   *
   * @throws IllegalStateException if the memory has been freed, or is confined to another thread
   */
  public final Registration register(Span memory, Access access) {
    return register(memory, access, new Registration());
  }

  /** As {@link #register(Span, Access)}, reusing a closed registration. */
  public final Registration register(Span memory, Access access, Registration reused) {
    checkOpen();
    if (reused.module != null) {
      throw new IllegalStateException("the registration is still open");
    }
    if (memory.isReadOnly() && access != Access.READ) {
      throw new IllegalArgumentException("read-only memory cannot be registered for " + access);
    }
    reused.memory().wrap(memory, 0, memory.size()).retain();
    int slot = keys.grant(reused, memory.size(), access);
    reused.open(this, access, slot, keys.secret(slot));
    if (memory.size() > 0) {
      expose(reused);
    }
    return reused;
  }

  /**
   * Does a bounded amount of whatever is ready, without waiting, and returns how many things that
   * was. Not to be called from a handler or a completion.
   */
  public final int progress() {
    if (progressing || closed) {
      checkNotProgressing("progress");
      checkOpen();
    }
    progressing = true;
    try {
      int work = poll();
      if (--pollsUntilClock == 0) {
        runTimers();
      }
      return hasDeferred ? work + runDeferred() : work;
    } finally {
      progressing = false;
    }
  }

  /**
   * Asks for the next {@link WakeUp#await} to end when this module has work. Call it after a {@code
   * progress} that did nothing, and run {@code progress} at least five times a second all the same:
   * deadlines and dead peers wake nobody.
   *
   * @return false if that cannot be promised now, or by this transport; the caller then polls soon
   */
  public final boolean arm(WakeUp wakeUp) {
    checkOpen();
    pollsUntilClock = 1;
    return !hasDeferred && watch(wakeUp);
  }

  /**
   * Says goodbye to the peers, gives accepted sends up to two seconds to leave, completes what is
   * still pending with {@code CLOSED}, and releases everything. Closing again does nothing.
   *
   * @throws IllegalStateException after closing, if fragments or transfers were never returned
   */
  @Override
  public final void close() {
    if (closed) {
      return;
    }
    checkNotProgressing("close");
    errorHandler = null;
    try {
      GracefulClose.linger(this);
    } finally {
      shutDown();
    }
    descriptors.checkReturned(name);
  }

  /** Describes the module's state, for diagnosis. */
  @Override
  public String toString() {
    return name
        + " with "
        + endpoints.size()
        + " peers, "
        + backlogged.size()
        + " backlogged, "
        + limits;
  }

  /**
   * Makes the endpoint for a peer, given its module's {@link #address()}. Start-up calls this for
   * every rank and removes the endpoints that lose, so leave costly set-up to the first send. It
   * must not wait for the peer.
   *
   * @throws UnavailableException with the reason, if this module cannot reach the peer
   */
  protected abstract Endpoint connect(Peer peer, byte[] address) throws UnavailableException;

  /**
   * Delivers a bounded number of messages, advances transfers, and returns how many things it did.
   * A handler may throw through it, so consume a message even then. Allocates nothing.
   */
  protected abstract int poll();

  /** Releases the device. Every endpoint has been disconnected and every registration concealed. */
  protected abstract void release();

  /**
   * Sees to it that whatever gives {@link #poll} work ends the next wait, through {@link
   * WakeUp#watch} or {@link WakeUp#signal}, and returns true. Returns false if work may be ready
   * already, or may come unannounced, as room to send does. By default the module is polled.
   */
  protected boolean watch(WakeUp wakeUp) {
    return false;
  }

  /** Does slow timers, such as deadlines: inside {@code progress}, at most ten times a second. */
  protected void tick(long nanoTime) {}

  /**
   * Returns whether published messages are still in this process, where closing would lose them.
   */
  protected boolean hasUnsentData() {
    return false;
  }

  /**
   * Calls {@link Registration#expose} if peers can reach this memory natively. Otherwise, and if
   * the driver refuses, it does nothing, and accesses are carried in messages.
   */
  protected void expose(Registration registration) {}

  /** Undoes {@link #expose}, for a registration that it exposed. */
  protected void conceal(Registration registration) {}

  /**
   * For {@link Capability#LATE_PEERS}: has a rank that has proved itself {@linkplain #connect
   * connected}, if the job adds peers on first use and this is its first. Call it only from {@link
   * #poll}.
   */
  protected final void admit(int rank) {
    try {
      if (wiring != null && rank >= 0 && rank < job.peers().size()) {
        var _ = wiring.lookUp(rank);
      }
    } catch (BtlException e) {
      Log.warn(String.valueOf(e.getMessage()));
    }
  }

  /** Returns the registration that a peer's key opens, if it allows this access, else null. */
  protected final @Nullable Registration verify(
      int slot, long secret, long offset, long length, Access needed) {
    return keys.verify(slot, secret, offset, length, needed);
  }

  final boolean isProgressing() {
    return progressing;
  }

  final int endpointCount() {
    return endpoints.size();
  }

  final boolean hasExactly(List<Endpoint> these) {
    // An endpoint never comes back, and new ones join at the end.
    return these.size() == endpoints.size()
        && (these.isEmpty() || these.getLast().equals(endpoints.getLast()));
  }

  final void setHandler(int tag, MessageHandler handler) {
    handlers[tag] = Objects.requireNonNull(handler);
  }

  final @Nullable MessageHandler handler(int tag) {
    return handlers[tag & 0xFF];
  }

  final void dispatch(Endpoint from, int tag, Span message) {
    MessageHandler handler = handler(tag);
    if (from.failure() != null) {
      return;
    }
    if (handler != null) {
      try {
        handler.onMessage(from, message);
      } catch (BtlException e) {
        from.failIfMalformed(e);
      }
    } else {
      dispatchUnhandled(from, tag, message);
    }
  }

  final RmaProtocols protocols() {
    if (protocols == null) {
      protocols =
          new RmaProtocols(this, new ModuleRmaHost(this), common.rmaLimits(job.parameters()));
    }
    return protocols;
  }

  private void dispatchUnhandled(Endpoint from, int tag, Span message) {
    if (tag >= RmaWire.FIRST_TAG && tag <= RmaWire.LAST_TAG) {
      protocols(); // sets their handlers
      dispatch(from, tag, message);
    } else if (tag == GracefulClose.TAG) {
      from.fail(Reason.CLOSED, "the peer has closed its transport", null);
    } else {
      from.fail(Reason.PROTOCOL, "the peer sent tag " + tag + ", which has no handler here", null);
    }
  }

  final @Nullable Transfer takeTransfer() {
    checkOpen();
    return descriptors.takeTransfer();
  }

  final void deregister(Registration registration) {
    keys.revoke(registration.key().slot);
    if (registration.wasLent) {
      protocols().recall(registration);
    }
    if (registration.key().isExposed()) {
      conceal(registration);
    }
  }

  final void scheduleCompletion(Descriptor descriptor) {
    finished.addLast(descriptor);
    hasDeferred = true;
  }

  final void scheduleDrain(Endpoint endpoint) {
    backlogged.addLast(endpoint);
    hasDeferred = true;
  }

  final void scheduleTeardown(Endpoint endpoint) {
    failed.addLast(endpoint);
    hasDeferred = true;
  }

  final void scheduleDeferred() {
    hasDeferred = true;
  }

  final void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the " + name + " module is closed");
    }
  }

  private void checkNotProgressing(String action) {
    if (progressing) {
      throw new IllegalStateException(action + " cannot be called from a handler or a completion");
    }
  }

  private int runDeferred() {
    for (int i = backlogged.size(); i > 0; i--) {
      Endpoint endpoint = backlogged.removeFirst();
      if (endpoint.drain()) {
        backlogged.addLast(endpoint);
      }
    }
    int work = protocols == null ? 0 : protocols.pump();
    work += runCompletions();
    for (; !failed.isEmpty(); work++) {
      Endpoint endpoint = failed.getFirst();
      if (endpoints.remove(endpoint)) {
        endpoint.tearDown();
      }
      runCompletions();
      failed.removeFirst();
      if (errorHandler != null) {
        errorHandler.onError(endpoint, Objects.requireNonNull(endpoint.failure()));
      }
    }
    hasDeferred =
        !backlogged.isEmpty() || !finished.isEmpty() || (protocols != null && protocols.isBusy());
    return work;
  }

  private int runCompletions() {
    int count = finished.size();
    for (int i = 0; i < count; i++) {
      Descriptor descriptor = finished.removeFirst();
      Completion completion = descriptor.completion;
      BtlException failure = descriptor.failure == null ? descriptor.land() : descriptor.failure;
      descriptor.home.recycle(descriptor);
      completion.onComplete(failure);
    }
    return count;
  }

  private void runTimers() {
    pollsUntilClock = timers.readClock();
    if (timers.takeTick()) {
      tick(timers.now());
      CounterEvents.onTick(this);
    }
    if (timers.takeLivenessCheck()) {
      for (int i = 0; i < endpoints.size(); i++) {
        checkLiveness(endpoints.get(i));
      }
    }
  }

  private void checkLiveness(Endpoint endpoint) {
    if (endpoint.watch == null || endpoint.watch.isAlive()) {
      return;
    }
    // What the peer sent before it died is still to be delivered, and one message may take many
    // polls. Those may as well be other peers' work, so they count only for a while.
    long deadline = System.nanoTime() + LAST_MESSAGE_NANOS;
    for (boolean more = true; more; ) {
      long received = endpoint.counters().messagesReceived;
      more = poll() > 0 && System.nanoTime() - deadline < 0;
      more |= endpoint.counters().messagesReceived != received;
    }
    endpoint.fail(Reason.PEER_LOST, "process " + endpoint.peer().pid() + " has ended", null);
  }

  private void shutDown() {
    closed = true;
    try {
      while (!endpoints.isEmpty()) {
        removePeer(endpoints.getLast());
      }
      CounterEvents.onEnd(this);
      for (Registration registration : keys.live()) {
        Log.debug(name + " closes with " + registration.memory() + " still registered");
        registration.close();
      }
    } finally {
      try {
        release();
      } finally {
        runLastCompletions();
      }
    }
  }

  /** There is no later progress, so one completion that throws must not cost the others theirs. */
  private void runLastCompletions() {
    RuntimeException first = null;
    while (!finished.isEmpty()) {
      try {
        runCompletions();
      } catch (RuntimeException e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
