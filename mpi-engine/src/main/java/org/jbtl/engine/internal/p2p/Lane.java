package org.jbtl.engine.internal.p2p;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Rail;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/** One worker's way to one peer: its endpoint, its limits and its queues. */
final class Lane {

  private static final int PIECE_ALIGNMENT = 64;

  /** Once this many follow-ups have found no room, the rest will not find any either. */
  private static final int MOST_REFUSALS = 8;

  /** Data with gaps is packed slowly enough for the receiver to unpack one piece meanwhile. */
  private static final int MOST_PACKED_AT_ONCE = 16 * 1024;

  /** So many keep both ranks packing. More only add headers to wait for. */
  private static final int PACKED_PIECES = 16;

  final long process;
  final Endpoint endpoint;
  final FlowControl flow;
  final int inlineLimit;
  final int eagerLimit;
  final int pieceLimit;
  final int longestPiece;
  final boolean sendsInPlace;
  final boolean receivesInPlace;
  final boolean canPeek;

  /** Empty unless there are several. */
  final List<Rail> rails;

  /** Whether pieces are copied through memory that both ranks' processors cache. */
  private final boolean sharesCaches;

  private final MessageLayer layer;

  /**
   * Sends that have yet to announce themselves or to finish their eager data; strictly in order.
   */
  private final ArrayDeque<Outgoing> envelopes = new ArrayDeque<>(0);

  /** Everything that follows a match. Its order does not matter. */
  private final ArrayDeque<Outgoing> followUps = new ArrayDeque<>(0);

  /**
   * Counts the messages sent from a queue, so that a wait can tell that it is getting somewhere.
   */
  long claims;

  /** Counts the unfinished sends whose requests have been freed. */
  int disowned;

  /** Counts the receives whose data the peer has been asked to stream. */
  int streamsAwaited;

  /** Counts the peer's messages that wait for a receive. */
  int unexpected;

  /** Those whose sends could be cancelled, by id; kept only once the peer has cancelled one. */
  @Nullable Map<Long, UnexpectedMessage> cancellable;

  private boolean hasTurn;
  private long burst = -1;

  private boolean backlogged;

  /**
   * Whoever takes the rest of the eager message that is arriving: a receive, or else an unexpected
   * message.
   */
  @Nullable Receive streamingTo;

  @Nullable UnexpectedMessage streamingInto;

  Lane(MessageLayer layer, long process, Endpoint endpoint, FlowBudget budget) {
    this.process = process;
    Limits limits = endpoint.module().limits();
    int room = limits.maxSend() - Wire.DATA_BYTES;
    this.layer = layer;
    this.endpoint = endpoint;
    this.eagerLimit = limits.eager();
    this.inlineLimit = Math.min(eagerLimit, limits.inline() - Wire.INLINE_BYTES);
    this.pieceLimit = Math.min(room, limits.pipelineFragment()) & -PIECE_ALIGNMENT;
    this.longestPiece = room & -PIECE_ALIGNMENT;
    this.sendsInPlace = endpoint.module().has(Capability.SEND_IN_PLACE);
    this.receivesInPlace = endpoint.module().has(Capability.RECEIVE_IN_PLACE);
    this.canPeek = endpoint.module().has(Capability.PEEK);

    this.sharesCaches = endpoint.peer().visible() && !sendsInPlace;
    this.flow = new FlowControl(this, budget);
    this.rails = layer.railsTo(process);
  }

  /**
   * Returns the address for the data of a short message, which {@link #commitInline} then sends; or
   * 0 if it is too long, something is ahead of it, or there is no room.
   */
  long tryClaimInline(long context, int source, int tag, long length) {
    Span room = backlogged ? null : claimInline(context, source, tag, length);
    return room == null ? 0 : room.address() + Wire.INLINE_BYTES;
  }

  void commitInline(long length, boolean deferrable) {
    if (deferrable && !sharesCaches && continuesBurst()) {
      endpoint.commitLater();
    } else {
      endpoint.commit();
    }
    flow.spend(length);
  }

  /** As {@link #tryClaimInline}, for a message that {@link #commitSync} then sends. */
  long tryClaimSync(long context, int source, int tag, long length) {
    boolean fits = !backlogged && length <= inlineLimit - Long.BYTES && flow.hasCredit();
    Span room = fits ? tryClaim(Wire.SYNC, Wire.INLINE_BYTES + (int) length + Long.BYTES) : null;
    if (room == null) {
      return 0;
    }
    Wire.putEnvelope(room.address(), context, source, tag);
    return room.address() + Wire.INLINE_BYTES;
  }

  void commitSync(long data, long length, long sendId) {
    Raw.putLong(data + length, sendId);
    commitInline(length, false);
  }

  /** Takes the signal that the endpoint has just peeked at if it returns credit, and says so. */
  boolean takeCredit() {
    Span signal = endpoint.peeked();
    if (signal.size() != Wire.SIGNAL_BYTES || signal.getInt(Wire.SIGNAL_KIND) != Wire.CREDIT) {
      return false;
    }
    flow.onRefund(signal.getLong(Wire.SIGNAL_VALUE), signal.getInt(Wire.SIGNAL_FLAGS));
    endpoint.take();
    return true;
  }

  /** Tells the sender of a SYNC message that it has been received. */
  void acknowledge(long sendId) {
    if (!signal(Wire.FIN, 0, sendId) && endpoint.failure() == null) {
      submit(() -> signal(Wire.FIN, 0, sendId));
    }
  }

  boolean sendInline(long context, int source, int tag, Convertor data) {
    long length = data.size();
    Span room = claimInline(context, source, tag, length);
    if (room == null) {
      return false;
    }
    try {
      data.pack(room, Wire.INLINE_BYTES, length);
    } catch (RuntimeException e) {
      endpoint.abandon();
      throw e;
    }
    claims++;
    commitInline(length, false);
    return true;
  }

  private @Nullable Span claimInline(long context, int source, int tag, long length) {
    if (length > inlineLimit || !flow.hasCredit()) {
      return null;
    }
    Span room = tryClaim(Wire.INLINE, Wire.INLINE_BYTES + (int) length);
    if (room != null) {
      Wire.putEnvelope(room.address(), context, source, tag);
    }
    return room;
  }

  /** The first nonblocking send since the last progress leaves at once; the rest may be batched. */
  private boolean continuesBurst() {
    if (burst != layer.polls) {
      burst = layer.polls;
      return false;
    }
    if (!layer.deferred) {
      layer.deferred = true;
    }
    return true;
  }

  /**
   * As the endpoint's claim, but a failed endpoint only looks full: its teardown ends the waiters.
   */
  @Nullable Span claim(int tag, int length) {
    Span room = tryClaim(tag, length);
    if (room != null) {
      claims++;
    }
    return room;
  }

  private @Nullable Span tryClaim(int tag, int length) {
    return endpoint.failure() == null ? endpoint.claim(tag, length) : null;
  }

  boolean signal(int kind, int flags, long value) {
    Span room = claim(Wire.SIGNAL, Wire.SIGNAL_BYTES);
    if (room == null) {
      return false;
    }
    room.putInt(Wire.SIGNAL_KIND, kind)
        .putInt(Wire.SIGNAL_FLAGS, flags)
        .putLong(Wire.SIGNAL_VALUE, value);
    endpoint.commit();
    return true;
  }

  void send(Notice notice) {
    submitInOrder(
        () -> {
          Span room = claim(Wire.NOTICE, Wire.NOTICE_BYTES);
          if (room != null) {
            Wire.putEnvelope(
                room.address(),
                notice.context(),
                Wire.signed(notice.rank(), notice.signature()),
                notice.number());
            room.putInt(Wire.NOTICE_KIND, notice.kind());
            endpoint.commit();
          }
          return room != null;
        });
  }

  /** Fails the sends that wait for credit, unless nobody would hear of it. */
  void refuseHeldBack(MpiError cause) {

    for (Outgoing work : envelopes) {
      if (work instanceof Send send) {
        send.refuseIfHeldBack(cause);
      }
    }

    for (Send send : layer.sends.all()) {
      if (send.goesOver(this)) {
        send.refuseIfHeldBack(cause);
      }
    }
  }

  void submitInOrder(Outgoing work) {
    if (!envelopes.isEmpty() || !work.push()) {
      envelopes.addLast(work);
      noteBacklog();
    }
  }

  void submit(Outgoing work) {
    if (!work.push()) {
      followUps.addLast(work);
      noteBacklog();
    }
  }

  /** Returns the length up to which data is best sent whole. */
  int inlineLimit(boolean contiguous) {
    return contiguous || !sharesCaches ? inlineLimit : Math.min(inlineLimit, MOST_PACKED_AT_ONCE);
  }

  /** Returns the length of the pieces in which a stream of {@code length} is best copied. */
  int pieceFor(long length, boolean contiguous) {
    if (!sharesCaches) {
      return pieceLimit;
    }
    // A plain copy is so quick that each further piece costs more than it overlaps.
    int most =
        contiguous ? longestPiece : Math.clamp(length / PACKED_PIECES, pieceLimit, longestPiece);
    // Pieces of one length each fit the warm part of the buffer that another has left.
    long pieces = Math.max(1, Math.ceilDiv(length, most & -PIECE_ALIGNMENT));
    return (int) Math.ceilDiv(length, pieces * PIECE_ALIGNMENT) * PIECE_ALIGNMENT;
  }

  /**
   * Returns whether a stream may send its next piece now. While both ranks stream, each sends one
   * piece for each that it takes or each progress, which keeps the memory between them in cache.
   */
  boolean takeTurn() {
    boolean due = hasTurn || streamsAwaited == 0 || !sharesCaches;
    hasTurn = false;
    return due;
  }

  /** Follows a piece of the peer's stream with one of this rank's. */
  void answerPiece() {
    Outgoing work = sharesCaches ? followUps.pollFirst() : null;
    hasTurn = true;
    if (work != null && !work.push()) {
      followUps.addFirst(work);
    }
  }

  /** Pushes queued work, and returns whether some is left. */
  boolean pushBacklog() {
    hasTurn = true;
    if (flow.owesBatch()) {
      flow.returnCredit();
    }
    while (!envelopes.isEmpty() && envelopes.getFirst().push()) {
      envelopes.removeFirst();
    }
    for (int i = followUps.size(), refusals = 0; i > 0 && refusals < MOST_REFUSALS; i--) {
      Outgoing work = followUps.removeFirst();
      if (!work.push()) {
        followUps.addLast(work);
        refusals++;
      }
    }
    backlogged =
        endpoint.failure() == null
            && (flow.owesBatch() || !envelopes.isEmpty() || !followUps.isEmpty());
    return backlogged;
  }

  /** Adds the operations that wait for room or for the rest of an eager message. */
  void addWaiters(List<Operation> waiters) {
    for (ArrayDeque<Outgoing> queue : List.of(envelopes, followUps)) {
      for (Outgoing work : queue) {
        if (work instanceof Operation operation && !operation.isDone()) {
          waiters.add(operation);
        }
      }
    }
    if (streamingTo != null) {
      waiters.add(streamingTo);
    }
  }

  void clear() {
    envelopes.clear();
    followUps.clear();
    streamingTo = null;
    streamingInto = null;
  }

  /** Returns the error for an operation that needs this peer, or null while it is there. */
  @Nullable MpiError loss() {
    BtlException failure = endpoint.failure();
    return failure == null ? null : MpiError.from(failure);
  }

  void noteBacklog() {
    if (!backlogged) {
      backlogged = true;
      layer.noteBacklog(this);
    }
  }
}
