package org.jbtl.btl;

import java.util.ArrayDeque;
import java.util.Objects;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Descriptor.State;
import org.jbtl.btl.internal.ProcessWatch;
import org.jbtl.btl.internal.rma.RmaChannel;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.KeyTable;
import org.jspecify.annotations.Nullable;

/**
 * The path from one module to one peer. Only the thread that drives the module may use it.
 *
 * <p>Messages arrive reliably and in the order in which they were accepted, whichever method sent
 * them. No method waits: back-pressure is a null or false result, after which the caller runs
 * {@code progress} and tries again. Once the endpoint has {@linkplain #failure() failed},
 * operations that have a {@link Completion} report the failure there, and the others throw it.
 *
 * <p>A transport implements {@link #tryClaim} and {@link #publish}, and may override the other
 * protected methods to do better than the core's defaults.
 */
public abstract class Endpoint {
  /** The highest tag for programs; those above it, up to 255, belong to the core. */
  public static final int MAX_TAG = 239;

  /** What {@link #peek} returns when it sees no message. */
  public static final int NOTHING = -1;

  private final BtlModule module;
  private final Peer peer;
  private final int maxSend;
  private final Counters counters = new Counters();
  private final ArrayDeque<Fragment> waiting = new ArrayDeque<>(0);
  private final Span peeked = new Span();
  private int peekedTag = NOTHING;
  private @Nullable Descriptor oldest;
  private @Nullable Descriptor newest;
  private @Nullable BtlException failure;
  private @Nullable Object attachment;
  private int claimed = -1;
  private boolean obstructed;
  private boolean batchEnded;
  private @Nullable RmaChannel rma;
  @Nullable ProcessWatch watch;

  /** Creates the endpoint that {@link BtlModule#connect} returns. */
  protected Endpoint(BtlModule module, Peer peer) {
    this.module = module;
    this.peer = peer;
    this.maxSend = module.limits().maxSend();
  }

  /** Returns the module that this endpoint belongs to. */
  public final BtlModule module() {
    return module;
  }

  /** Returns the process at the other end. */
  public final Peer peer() {
    return peer;
  }

  /** Returns what has happened on this endpoint. */
  public final Counters counters() {
    return counters;
  }

  /** Returns why the peer can no longer be reached, or null while it can. */
  public final @Nullable BtlException failure() {
    return failure;
  }

  /** Keeps an object of the caller's, so that a handler finds its state without a look-up. */
  public final void attach(@Nullable Object object) {
    attachment = object;
  }

  /** Returns what {@link #attach} was given. */
  public final @Nullable Object attachment() {
    return attachment;
  }

  /**
   * Reserves room for a message in the transport's own memory. Fill the span, without reading it,
   * and call {@link #commit()} or {@link #abandon()} before anything else on this module. The span
   * belongs to the transport: do not point it elsewhere, or keep it.
   *
   * @param length from 0 to {@link Limits#maxSend()}
   * @return native memory of {@code length} bytes, or null under back-pressure
   */
  public final @Nullable Span claim(int tag, int length) {
    checkTag(tag);
    return claimAnyTag(tag, length);
  }

  final @Nullable Span claimAnyTag(int tag, int length) {
    checkMessage(length);
    Span room = obstructed ? refuseClaim() : tryClaim(tag, length);
    if (room == null) {
      counters.stalls++;
    } else {
      claimed = length;
    }
    return room;
  }

  /** Sends the message that was claimed. */
  public final void commit() {
    int length = endClaim();
    publish();
    countSent(length);
  }

  /**
   * As {@link #commit()}, for a caller that will call {@code progress} soon: the transport may hold
   * the message until then, to send several at once.
   */
  public final void commitLater() {
    int length = endClaim();
    publishLater();
    countSent(length);
  }

  /** Gives up a claim without sending anything. */
  public final void abandon() {
    claimed = -1;
  }

  /** Sends a copy of {@code message} now, or returns false under back-pressure. */
  public final boolean sendInline(int tag, Span message) {
    Span room = claim(tag, Math.clamp(message.size(), 0, Integer.MAX_VALUE));
    if (room == null) {
      return false;
    }
    try {
      Span.copy(message, 0, room, 0, message.size());
      commit();
    } finally {
      abandon();
    }
    return true;
  }

  /**
   * Sends a fragment of this module, queueing it if need be, and takes it over. The completion
   * means that the fragment's body may be reused, not that the peer has the message.
   */
  public final void send(int tag, Fragment fragment, Completion done) {
    checkTag(tag);
    sendAnyTag(tag, fragment, done);
  }

  final void sendAnyTag(int tag, Fragment fragment, Completion done) {
    fragment.require(State.HELD, "send");
    checkMessage(fragment.data().size() + fragment.body().size());
    fragment.tag = tag;
    if (!accept(fragment, done)) {
      return;
    }
    countSent(fragment.length());
    if (obstructed || !transmit(fragment)) {
      counters.stalls++;
      queue(fragment);
    }
  }

  /**
   * Returns the tag of the message that {@code progress} would deliver next from this peer, or
   * {@link #NOTHING}. A caller that waits for one peer can so {@link #take} its message sooner than
   * a handler would get it. It must still run {@code progress} now and then, which alone sets up
   * connections, notices failures and delivers tags above {@link #MAX_TAG}. Inside a handler, and
   * without {@link Capability#PEEK}, nothing is seen.
   */
  public final int peek() {
    peekedTag = failure == null && !module.isProgressing() ? tryPeek(peeked) : NOTHING;
    return peekedTag;
  }

  /**
   * Returns the bytes that {@link #peek} saw, in native memory, valid until {@link #take} or {@code
   * progress}. The span belongs to this endpoint.
   *
   * @throws IllegalStateException if it saw nothing, or a tag above {@link #MAX_TAG}, or that
   *     message has gone
   */
  public final Span peeked() {
    checkPeeked();
    return peeked;
  }

  /**
   * Removes the message that {@link #peek} saw, so that no handler gets it.
   *
   * @throws IllegalStateException as {@link #peeked} does
   */
  public final void take() {
    checkPeeked();
    countReceived(peeked.size());
    skipPeeked();
  }

  /**
   * Says, from a handler, that this peer's further messages had better wait for the next {@code
   * progress}, since the handler would have to copy them aside. A transport may ignore it.
   */
  public final void endBatch() {
    batchEnded = true;
  }

  /** Returns an empty transfer, or null under back-pressure. */
  public final @Nullable Transfer newTransfer() {
    Transfer transfer = module.takeTransfer();
    if (transfer == null) {
      counters.stalls++;
    } else {
      transfer.endpoint = this;
    }
    return transfer;
  }

  /**
   * Returns a transfer whose local side is the next bytes of {@code data}, for a put: in place if
   * they are contiguous, else packed, and then at most {@link Limits#maxSend()} of them. The
   * convertor moves past them. Returns null under back-pressure.
   */
  public final @Nullable Transfer prepareSource(Convertor data, long maxLength) {
    return prepare(data, maxLength, false);
  }

  /**
   * As {@link #prepareSource}, for a get; scattered data is unpacked before the completion runs.
   */
  public final @Nullable Transfer prepareDestination(Convertor data, long maxLength) {
    return prepare(data, maxLength, true);
  }

  /** Starts a {@linkplain Transfer#put put} of one range, or returns false under back-pressure. */
  public final boolean put(Span source, RemoteKey key, long offset, Completion done) {
    Transfer transfer = newTransfer();
    if (transfer != null) {
      transfer.addLocal(source).addRemote(key, offset, source.size()).put(done);
    }
    return transfer != null;
  }

  /** Starts a {@linkplain Transfer#get get} of one range, or returns false under back-pressure. */
  public final boolean get(Span target, RemoteKey key, long offset, Completion done) {
    Transfer transfer = newTransfer();
    if (transfer != null) {
      transfer.addLocal(target).addRemote(key, offset, target.size()).get(done);
    }
    return transfer != null;
  }

  /**
   * Puts at most {@link BtlModule#injectLimit()} bytes, with no completion: {@code source} is
   * reusable at once, and a {@link #flush} tells the outcome. Returns false under back-pressure.
   */
  public final boolean inject(Span source, RemoteKey key, long offset) {
    return rma().inject(source, key, offset, false, 0);
  }

  /** As {@link #inject(Span, RemoteKey, long)}, with data for the {@link RemoteDataHandler}. */
  public final boolean inject(Span source, RemoteKey key, long offset, long data) {
    return rma().inject(source, key, offset, true, data);
  }

  /**
   * Completes once every operation accepted so far has completed and the peer can see all that was
   * put or injected. It fails if an inject since the last flush was refused. Returns false under
   * back-pressure.
   */
  public final boolean flush(Completion done) {
    return rma().flush(done);
  }

  /**
   * Returns the length from which a native put or get on {@code memory} of this process beats
   * messages, or {@code Long.MAX_VALUE} if it never does.
   */
  public long rmaThreshold(Span memory) {
    boolean offered = module.has(Capability.GET) || module.has(Capability.PUT);
    return offered && memory.isNative() ? module.limits().rmaThreshold() : Long.MAX_VALUE;
  }

  /**
   * Returns whether long data is better put than got, as where software answers each get with
   * messages.
   */
  public boolean prefersPut() {
    return false;
  }

  /**
   * Returns whether data that has reached the {@link #rmaThreshold} had better go in messages this
   * time. Ask once for each send: a transport may learn from the pace of these calls.
   */
  public boolean prefersMessages(long length) {
    return false;
  }

  /**
   * Returns where this process may load and store all that a key opens, or 0 if it cannot. The
   * processor's atomics work there. Ask before each access: the address lasts only until the next
   * {@code progress}.
   */
  public long mappedAddress(RemoteKey key) {
    return 0;
  }

  /** Returns whether {@link #mappedAddress} may ever succeed, on either side of this endpoint. */
  public boolean mayMap() {
    return false;
  }

  /**
   * Says that the caller is waiting for this peer, so that a transport which connects lazily makes
   * sure to notice its loss. It is cheap to call again.
   */
  public void expect() {}

  /** Returns a few words on the device that reaches the peer, for reports. */
  public String device() {
    return module.name();
  }

  @Override
  public String toString() {
    return peer + " over " + module.name();
  }

  /**
   * Returns room for a message of {@code length} bytes, or null if there is none now. Nothing is
   * sent unless {@link #publish} follows, and a claim that is not published is simply forgotten.
   * The tag is from 0 to 255 and the length within {@link Limits#maxSend()}.
   */
  protected abstract @Nullable Span tryClaim(int tag, int length);

  /** Sends what was last claimed. Trouble goes to {@link #fail}, not to the caller. */
  protected abstract void publish();

  /**
   * For {@link Capability#PEEK}: points {@code message} at the peer's next message and returns its
   * tag, leaving it in the queue; or returns {@link #NOTHING}, also where {@code poll} has to act.
   * It is called outside {@code poll}, and may be called again for the same message.
   */
  protected int tryPeek(Span message) {
    return NOTHING;
  }

  /** Removes the message that {@link #tryPeek} has just found. */
  protected void skipPeeked() {}

  /** As {@link #publish}, but the message need not leave before the next {@code poll}. */
  protected void publishLater() {
    publish();
  }

  /**
   * Takes a fragment, in order with claimed messages, or returns false to be asked again later. A
   * transport that takes it calls {@link Fragment#complete} now or later. By default it is copied.
   */
  protected boolean transmit(Fragment fragment) {
    Span room = tryClaim(fragment.tag, fragment.length());
    if (room == null) {
      return false;
    }
    long head = fragment.data().size();
    Span.copy(fragment.data(), 0, room, 0, head);
    try {
      Span.copy(fragment.body(), 0, room, head, fragment.body().size());
    } catch (IllegalStateException deviceRefused) {
      fragment.complete(
          error(Reason.ACCESS, "cannot send: " + deviceRefused.getMessage(), deviceRefused));
      return true;
    }
    publish();
    fragment.complete(null);
    return true;
  }

  /**
   * Takes a transfer and returns true, calling {@link Transfer#complete} now or later; or returns
   * false to have the core carry it in messages. It is asked only for transfers that are not empty,
   * whose keys are all exposed and, by their own account, allow them. The local memory is
   * {@linkplain Span#retain retained} until the completion.
   */
  protected boolean startNative(Transfer transfer) {
    return false;
  }

  /**
   * Releases what the transport holds for this peer, and stops touching the memory of operations in
   * flight; the core completes those that remain. Called once, outside {@link BtlModule#poll}.
   */
  protected void disconnect() {}

  /**
   * Puts the rest of the body that is being {@linkplain PlacingHandler#place placed} into {@code
   * scratch}, which is as long as the whole body, because the key to its memory has been revoked.
   * The message then ends as usual. By default the endpoint fails, which also stops the writing.
   */
  protected void divertPlacement(Span scratch) {
    fail(Reason.ACCESS, "a key was revoked while data for it was arriving", null);
  }

  /**
   * Hands a transfer that {@link #startNative} took back to the core, to be carried in messages.
   */
  protected final void emulate(Transfer transfer) {
    rma().start(transfer, false);
  }

  /** Passes a message to its handler. Call it only from {@link BtlModule#poll}. */
  protected final void deliver(int tag, Span message) {
    countReceived(message.size());
    module.dispatch(this, tag, message);
  }

  /** Returns whether a handler has called {@link #endBatch}. Ask after each {@link #deliver}. */
  protected final boolean hasBatchEnded() {
    boolean ended = batchEnded;
    batchEnded = false;
    return ended;
  }

  /** Returns the tag's handler if it can place bodies. Call it only from {@link BtlModule#poll}. */
  protected final @Nullable PlacingHandler placingHandler(int tag) {
    return module.handler(tag) instanceof PlacingHandler placing ? placing : null;
  }

  /** Counts a message that went to a {@link PlacingHandler} and not through {@link #deliver}. */
  protected final void countReceived(long length) {
    peekedTag = NOTHING;
    counters.messagesReceived++;
    counters.bytesReceived += length;
  }

  /** Passes on completion data that arrived natively. Call it only from {@link BtlModule#poll}. */
  protected final void deliverData(long data) {
    RemoteDataHandler handler = module.remoteDataHandler;
    if (handler != null && failure == null) {
      try {
        handler.onRemoteData(this, data);
      } catch (BtlException e) {
        failIfMalformed(e);
      }
    }
  }

  /** Gives up a peer whose message a handler has refused, and throws any other error on. */
  final void failIfMalformed(BtlException e) {
    if (e.reason() != Reason.PROTOCOL || e.endedEndpoint) {
      throw e;
    }
    fail(Reason.PROTOCOL, String.valueOf(e.getMessage()), e);
  }

  /** Returns an exception whose message names the peer, its host and the transport. */
  public final BtlException error(Reason reason, String what, @Nullable Throwable cause) {
    return new BtlException(reason, this + ": " + what, cause);
  }

  /**
   * Gives the peer up. Nothing more is delivered or sent; the next {@code progress} disconnects,
   * completes what is pending and tells the {@link ErrorHandler}. Only the first call counts.
   */
  public final void fail(Reason reason, String what, @Nullable Throwable cause) {
    if (failure == null) {
      failure = error(reason, what, cause);
      failure.endedEndpoint = true;
      obstructed = true;
      peekedTag = NOTHING;
      module.scheduleTeardown(this);
    }
  }

  final void start(Transfer transfer, Completion done) {
    if (!accept(transfer, done)) {
      return;
    }
    boolean exposed = transfer.length() > 0;
    for (int i = 0; i < transfer.remoteCount(); i++) {
      RemoteKey key = transfer.key(i);
      long offset = transfer.remoteOffset(i);
      long length = transfer.remoteLength(i);
      if (!transfer.kind().access().isWithin(key.rights)
          || !KeyTable.fits(offset, length, key.length)) {
        String what =
            "the key of "
                + key.length
                + " bytes does not allow a "
                + transfer.kind()
                + " of "
                + length
                + " bytes at offset "
                + offset;
        finish(transfer, error(Reason.ACCESS, what, null));
        return;
      }
      exposed &= key.isExposed();
    }
    if (!exposed || !startNative(transfer)) {
      rma().start(transfer, true);
    }
  }

  final void finish(Descriptor descriptor, @Nullable BtlException cause) {
    Descriptor before = descriptor.older;
    Descriptor after = descriptor.newer;
    if (before == null) {
      oldest = after;
    } else {
      before.newer = after;
    }
    if (after == null) {
      newest = before;
    } else {
      after.older = before;
    }
    descriptor.older = null;
    descriptor.newer = null;
    descriptor.failure = cause;
    descriptor.state = State.FINISHED;
    module.scheduleCompletion(descriptor);
  }

  /** Transmits queued fragments until the transport pushes back; returns whether any remain. */
  final boolean drain() {
    while (failure == null && !waiting.isEmpty() && transmit(waiting.getFirst())) {
      waiting.removeFirst();
    }
    obstructed = failure != null || !waiting.isEmpty();
    return failure == null && obstructed;
  }

  /** Returns whether operations are unfinished, or answers to the peer's are still unsent. */
  final boolean isBusy() {
    return oldest != null || (rma != null && rma.hasUnsent());
  }

  final boolean hasTalked() {
    return counters.messagesSent + counters.messagesReceived > 0;
  }

  final boolean isObstructed() {
    return obstructed;
  }

  final @Nullable Descriptor oldestUnfinished() {
    return oldest;
  }

  final RmaChannel rma() {
    if (rma == null) {
      rma = module.protocols().open(this);
    }
    return rma;
  }

  /** Releases a failed endpoint and ends its operations. */
  final void tearDown() {
    waiting.clear();
    try {
      disconnect();
    } finally {
      if (watch != null) {
        watch.close();
      }
      if (rma != null) {
        module.protocols().close(rma);
      }
      while (oldest != null) {
        finish(oldest, failure);
      }
      CounterEvents.onEnd(this);
    }
  }

  final boolean accept(Descriptor descriptor, Completion done) {
    module.checkOpen();
    descriptor.completion = Objects.requireNonNull(done);
    descriptor.state = State.STARTED;
    descriptor.endpoint = this;
    descriptor.older = newest;
    if (newest == null) {
      oldest = descriptor;
    } else {
      newest.newer = descriptor;
    }
    newest = descriptor;
    BtlException refusal = failure;
    try {
      descriptor.retain();
    } catch (IllegalStateException e) {
      refusal = error(Reason.ACCESS, "cannot use the local memory: " + e.getMessage(), e);
    }
    if (refusal != null) {
      finish(descriptor, refusal);
    }
    return refusal == null;
  }

  private void queue(Fragment fragment) {
    if (!obstructed) {
      obstructed = true;
      module.scheduleDrain(this);
    }
    waiting.addLast(fragment);
  }

  private @Nullable Span refuseClaim() {
    if (failure != null) {
      throw failure;
    }
    return null;
  }

  private int endClaim() {
    int length = claimed;
    if (length < 0) {
      throw new IllegalStateException("commit without a claim");
    }
    claimed = -1;
    return length;
  }

  private void checkPeeked() {
    if (peekedTag < 0 || peekedTag > MAX_TAG) {
      throw new IllegalStateException("the last peek saw no message that a program may take");
    }
  }

  private void countSent(int length) {
    counters.messagesSent++;
    counters.bytesSent += length;
  }

  static void checkTag(int tag) {
    if (tag < 0 || tag > MAX_TAG) {
      throw badTag(tag);
    }
  }

  private static RuntimeException badTag(int tag) {
    return new IllegalArgumentException("tag " + tag + " is not from 0 to " + MAX_TAG);
  }

  private void checkMessage(long length) {
    if (length < 0 || length > maxSend || claimed >= 0) {
      throw misuse(length);
    }
  }

  private RuntimeException misuse(long length) {
    if (claimed >= 0) {
      return new IllegalStateException("the last claim was neither committed nor abandoned");
    }
    return new IllegalArgumentException(
        "a message of "
            + length
            + " bytes is not from 0 to the "
            + maxSend
            + " that "
            + module.name()
            + " allows");
  }

  private @Nullable Transfer prepare(Convertor data, long maxLength, boolean destination) {
    Transfer transfer = newTransfer();
    if (transfer == null) {
      return null;
    }
    boolean staged = false;
    try {
      staged = stage(transfer, data, Math.min(maxLength, data.remaining()), destination);
    } finally {
      if (!staged) {
        transfer.free();
      }
    }
    return staged ? transfer : null;
  }

  /** Gives a transfer its local side, or returns false if there is no fragment to pack it in. */
  private boolean stage(Transfer transfer, Convertor data, long length, boolean destination) {
    if (data.isContiguous()) {
      transfer.addLocal(data.memory(), data.position(), length);
      data.seek(data.position() + length);
      return true;
    }
    Fragment packed = module.allocate((int) Math.min(length, maxSend));
    if (packed == null) {
      return false;
    }
    transfer.stage(packed, destination ? data : null);
    if (destination) {
      data.seek(data.position() + packed.length());
    } else {
      data.pack(packed.data(), 0, packed.length());
    }
    return true;
  }
}
