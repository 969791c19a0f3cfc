package org.jbtl.engine.internal.p2p;

import static org.jbtl.engine.internal.Operation.ANY_SOURCE;
import static org.jbtl.engine.internal.Operation.ANY_TAG;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.internal.SparseTable;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.ContextIds;
import org.jbtl.engine.internal.Worker;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Ordered, matched messages among some processes, kept apart from all others by a context. Ranks
 * index the processes that can be addressed, and have been checked by the caller.
 */
public final class Channel {
  /** Set in the contexts of collectives, whose tags number the calls. */
  public static final int COLLECTIVE_BIT = 8;

  /** What {@link #awaitNext} returns when the wanted message must be received as an operation. */
  public static final int NOT_NEXT = -1;

  /** Among more ranks, a look at each takes longer than the transport needs to find the sender. */
  private static final int MOST_PEEKED = 8;

  private static final Lane[] NO_LANES = {};
  private static final int MOST_NEAR = 256;

  final long context;
  final int rank;

  final MessageLayer layer;
  final PostedReceives posted;

  /** The receives from any source that wait for failures to be acknowledged. */
  final List<Receive> suspended = new ArrayList<>(0);

  private final Worker worker;
  private final ProcessGroup peers;

  /**
   * Zero once the channel is revoked, which turns every call away from its quick path at no cost.
   */
  private int size;

  /** The first ranks' lanes, as far as they have been used. */
  private @Nullable Lane[] lanes = NO_LANES;

  private @Nullable SparseTable<Lane> farLanes;
  private @Nullable MpiError revocation;
  private Set<Long> acknowledged = Set.of();
  private int nextTag;
  private long nextData;
  private int turn;

  /** The transport's tag of the message found, or NOTHING if that had been set aside. */
  private int nextKind;

  private boolean peekable;
  private String name;
  private boolean collective;

  /** Creates a channel on which this process signs its messages with {@code rank}. */
  public Channel(Worker worker, long context, int rank, ProcessGroup peers) {
    this.worker = worker;
    this.layer = worker.layer();
    this.context = context;
    this.rank = rank;
    this.peers = peers;
    this.size = peers.size();
    this.posted = layer.posted;
    this.name = "communicator " + Long.toHexString(context >>> ContextIds.SHIFT);
  }

  /** Makes the loss of any of its processes fail every receive, as a collective needs them all. */
  public Channel forCollectives() {
    collective = true;
    return this;
  }

  /** Sets what reports and errors call the channel. */
  public void setName(String newName) {
    name = newName;
  }

  public long context() {
    return context;
  }

  /** Returns the process that a rank stands for. */
  public long processOf(int peer) {
    return peers.processAt(peer);
  }

  public Worker worker() {
    return worker;
  }

  /** Returns how many ranks can be addressed. */
  public int size() {
    return peers.size();
  }

  /**
   * Fails all operations, now and later. Doing it again drops the messages that have come since.
   */
  public void revoke(MpiError cause) {
    revocation = cause;
    size = 0;
    lanes = NO_LANES;
    layer.interrupt(this, cause);
    resumeSuspended();
  }

  /** Lets receives from any source go on without these processes. */
  public void acknowledge(Set<Long> failed) {
    acknowledged = failed;
    resumeSuspended();
  }

  private void resumeSuspended() {
    List<Receive> waiting = List.copyOf(suspended);
    suspended.clear();
    waiting.forEach(Receive::resume);
  }

  /** Returns the error for a rank that {@link #hasRank} has refused. */
  MpiError refusalOf(int peer) {
    return revocation != null
        ? revocation
        : ErrorClass.RANK.error("there is no rank " + peer + " among " + size);
  }

  boolean hasRank(int peer) {
    return peer >= 0 && peer < size;
  }

  /** Returns the lane to a rank that exists and has been used, or null. */
  @Nullable Lane knownLane(int peer) {
    @Nullable Lane[] known = lanes;
    return peer >= 0 && peer < known.length ? known[peer] : null;
  }

  Lane lane(int peer) {
    Lane lane = knownLane(peer);
    return lane != null ? lane : findLane(peer);
  }

  public Send newSend() {
    return layer.newSend();
  }

  public Receive newReceive() {
    return posted.spare();
  }

  /**
   * Waits for a peer's next message while nothing else is going on, and leaves it in the transport.
   * If it is inline, fits and is the one wanted, returns its length; {@link #takeNext} must then
   * follow before any progress, or it stays for a receive. Otherwise returns {@link #NOT_NEXT}.
   */
  int awaitNext(Lane lane, int source, int tag, int signature, long capacity) {
    worker.sendDeferred();
    // For a long buffer a long message is likely, which is quicker if its receive is posted.
    if (!lane.canPeek || capacity > lane.inlineLimit) {
      return NOT_NEXT;
    }
    int kind =
        layer.isQuiet(lane) && !hasLost(source)
            ? worker.awaitPeek(lane.endpoint)
            : Endpoint.NOTHING;
    return kind == Wire.INLINE
        ? inspect(lane, kind, source, tag, signature, capacity)
        : awaitOther(lane, kind, source, tag, signature, capacity);
  }

  /** Goes on with a wait that has seen {@code first}, which is not an INLINE message. */
  private int awaitOther(Lane lane, int first, int source, int tag, int signature, long capacity) {
    int kind = first;
    while (kind == Wire.SIGNAL && lane.takeCredit()) {
      kind = worker.awaitPeek(lane.endpoint);
    }
    if (kind == Wire.INLINE || kind == Wire.SYNC) {
      return inspect(lane, kind, source, tag, signature, capacity);
    }
    // The progress that a wait makes now and then may have set the message aside.
    UnexpectedMessage early = lane.unexpected == 0 ? null : findEarly(source, tag);
    if (early == null
        || !early.isWholeAndUnawaited()
        || early.length > Math.min(capacity, MessageLayer.STAGED_BYTES)
        || (int) early.pair != Wire.signed(source, signature)) {
      return NOT_NEXT;
    }
    Span.copy(early.storage, 0, layer.staged, 0, early.length);
    nextKind = Endpoint.NOTHING;
    nextTag = early.tag();
    nextData = layer.staged.address();
    return (int) early.length;
  }

  private int inspect(Lane lane, int kind, int source, int tag, int signature, long capacity) {
    Span message = lane.endpoint.peeked();
    nextKind = kind;
    nextData = message.address() + Wire.INLINE_BYTES;
    long length = message.size() - Wire.INLINE_BYTES - (kind == Wire.SYNC ? Long.BYTES : 0);
    return length >= 0 && length <= capacity && fits(message, source, tag, signature)
        ? (int) length
        : NOT_NEXT;
  }

  private @Nullable UnexpectedMessage findEarly(int source, int tag) {
    return revocation == null ? layer.unexpected.find(context, source, tag) : null;
  }

  /** Returns the tag of the message that {@link #awaitNext} found. */
  public int nextTag() {
    return nextTag;
  }

  /** Returns the address of the data that {@link #awaitNext} found. */
  long nextData() {
    return nextData;
  }

  void takeNext(Lane lane, int source, long length) {
    if (nextKind == Wire.INLINE) {
      lane.endpoint.take();
    } else {
      takeOther(lane, source, length);
    }
    lane.flow.consumed(length);
    worker.progressNowAndThen();
  }

  private void takeOther(Lane lane, int source, long length) {
    if (nextKind == Wire.SYNC) {
      long sendId = Raw.getLong(nextData + length);
      lane.endpoint.take();
      lane.acknowledge(sendId);
    } else {
      layer.handlers.drop(Objects.requireNonNull(findEarly(source, nextTag)));
    }
  }

  /**
   * Waits for a peer's next message, and gives short ones to their receives. Returns early if
   * anything else happens.
   */
  void serve(int source, long capacity) {
    if (source == ANY_SOURCE) {
      return;
    }
    Lane lane = lane(source);
    if (!lane.canPeek || capacity > lane.inlineLimit || !layer.needsNoProgress()) {
      return;
    }
    Endpoint endpoint = lane.endpoint;
    int kind = worker.awaitPeek(endpoint);
    while (kind == Wire.INLINE) {
      kind = posted.takeInOrder(this, lane);
      if (kind == Wire.INLINE) {
        kind = takeOutOfOrder(lane);
      }
    }
    worker.progressNowAndThen();
  }

  /** Returns the transport's tag of the next message, if this one has found its receive. */
  private int takeOutOfOrder(Lane lane) {
    Span message = lane.endpoint.peeked();
    long length = message.size() - Wire.INLINE_BYTES;
    if (!posted.offer(message)) {
      return Endpoint.NOTHING;
    }
    lane.endpoint.take();
    lane.flow.consumed(length);
    return posted.isEmpty() ? Endpoint.NOTHING : lane.endpoint.peek();
  }

  /**
   * Waits for a peer's next message, and takes it if it is the FIN of this send. What follows it
   * stays in the transport.
   */
  void awaitFin(Lane lane, Send send, long id) {
    if (lane.canPeek && worker.awaitPeek(lane.endpoint) == Wire.SIGNAL) {
      Span message = lane.endpoint.peeked();
      if (message.size() == Wire.SIGNAL_BYTES
          && message.getInt(Wire.SIGNAL_KIND) == Wire.FIN
          && message.getLong(Wire.SIGNAL_VALUE) == id) {
        lane.endpoint.take();
        send.taken();
      }
    }
  }

  /**
   * Waits briefly for any peer's message while nothing else is going on, and returns its rank or
   * {@link #NOT_NEXT}.
   */
  int awaitAnySource() {
    worker.enter();
    try {
      worker.sendDeferred();
      return peekInTurn();
    } finally {
      worker.leave();
    }
  }

  private int peekInTurn() {
    if (size > MOST_PEEKED
        || !posted.isEmpty()
        || layer.unexpected.hasPointToPoint()
        || !layer.needsNoProgress()
        || !peeksAtAll()) {
      return NOT_NEXT;
    }
    for (int polls = 0; ; polls++) {
      for (int i = 0; i < size; i++) {
        // In turn, so that no sender is starved.
        turn = turn + 1 < size ? turn + 1 : 0;
        if (lane(turn).endpoint.peek() != Endpoint.NOTHING) {
          return turn;
        }
      }
      if (!worker.pausePeeking(polls)) {
        return NOT_NEXT;
      }
    }
  }

  /**
   * Looks at a peer's next message, and leaves it in the transport, from where its receive takes it
   * with no copy. Returns its length if it is the oldest that fits, and otherwise {@link
   * #NOT_NEXT}.
   */
  long peekEnvelope(int source, int tag, boolean wait) {
    Lane lane = lane(source);
    if (!lane.canPeek || !layer.isQuiet(lane) || hasLost(source)) {
      return NOT_NEXT;
    }
    worker.sendDeferred();
    int kind =
        !layer.isQuiet(lane)
            ? Endpoint.NOTHING
            : wait ? worker.awaitPeek(lane.endpoint) : lane.endpoint.peek();
    if (kind != Wire.INLINE && kind != Wire.RTS) {
      return NOT_NEXT;
    }
    Span message = lane.endpoint.peeked();
    if (message.size() < (kind == Wire.RTS ? Wire.RTS_BYTES : Wire.INLINE_BYTES)
        || !fits(message, source, tag, 0)) {
      return NOT_NEXT;
    }
    return kind == Wire.RTS
        ? Math.max(NOT_NEXT, message.getLong(Wire.LENGTH))
        : message.size() - Wire.INLINE_BYTES;
  }

  private boolean fits(Span message, int source, int tag, int signature) {
    long pair = Raw.getLong(message.address(), Wire.SOURCE);
    nextTag = Wire.tag(pair);
    return Raw.getLong(message.address(), Wire.CONTEXT) == context
        && (int) pair == Wire.signed(source, signature)
        && (nextTag == tag || tag == ANY_TAG)
        && nextTag >= 0;
  }

  private boolean peeksAtAll() {
    boolean all = size > 1;
    for (int peer = 0; peer < size && all && !peekable; peer++) {
      all = lane(peer).canPeek || lane(peer).process == worker.peers().self();
    }
    peekable = all;
    return all;
  }

  /** Returns a convertor for data that is used up before the next progress. */
  Convertor scratch() {
    return layer.scratch;
  }

  /** Starts a send whose data has been prepared. */
  public void start(Send send, int destination, int tag, boolean synchronous) {
    start(send, destination, tag, synchronous, 0);
  }

  /** Starts a receive whose data or sink has been prepared. */
  public void start(Receive receive, int source, int tag) {
    receive.begin(this, source, tag);
    post(receive, source, tag);
  }

  /** Returns a receive that waits in line and is yet to be begun, or null if it is not so easy. */
  @Nullable Receive lineUp() {
    return layer.unexpected.isEmpty() && !layer.isTroubled() ? posted.lineUp() : null;
  }

  /** Gives a receive that has been begun its message, or has it wait for one. */
  void post(Receive receive, int source, int tag) {
    UnexpectedMessage early = findEarly(source, tag);
    if (early != null) {
      layer.unexpected.remove(early);
      layer.handlers.deliver(early, receive);
      return;
    }
    MpiError loss = layer.isTroubled() ? lossOf(source) : null;
    if (loss == null) {
      posted.add(receive);
    } else {
      receive.abandon(loss);
    }
  }

  /** Starts a receive of a message that {@link #probe} took. */
  public void start(Receive receive, UnexpectedMessage taken) {
    receive.begin(this, taken.source(), taken.tag());
    layer.handlers.deliver(taken, receive);
  }

  private void start(Send send, int destination, int tag, boolean synchronous, int signature) {
    Lane lane = lane(destination);
    if (!lane.flow.hasCredit()) {
      worker.progress(); // a rank that only sends has not yet read the credit that came back
    }
    send.start(this, lane, destination, Wire.signed(rank, signature), tag, synchronous);
  }

  /** Starts a send of a collective call, which {@link Receive#signature} then identifies. */
  public void startSigned(Send send, int destination, int tag, int signature) {
    start(send, destination, tag, false, signature);
  }

  /**
   * Returns the oldest message that fits, or null; valid until the next progress unless taken.
   *
   * @param take whether to hide it from all other receives and probes
   * @throws MpiError if none can ever come
   */
  public @Nullable UnexpectedMessage probe(int source, int tag, boolean take) {
    UnexpectedMessage early = findEarly(source, tag);
    if (early == null) {
      if (layer.takeWatchTurn()) {
        watch(source);
      }
      MpiError loss = layer.isTroubled() ? lossOf(source) : null;
      if (loss != null) {
        throw loss;
      }
    } else if (take) {
      layer.unexpected.remove(early);
    }
    return early;
  }

  /** As {@link #probe}, but waits for a message. */
  public UnexpectedMessage awaitMessage(int source, int tag, boolean take) {
    UnexpectedMessage early = probe(source, tag, take);
    for (int polls = 0; early == null && worker.pollBriefly(polls); polls++) {
      early = probe(source, tag, take);
    }
    while (early == null) {
      worker.awaitUntil(
          () -> probe(source, tag, false) != null, () -> describe("a probe of", source, tag));
      early = probe(source, tag, take);
    }
    return early;
  }

  /** Returns the error for an operation that needs all of the channel's processes, or null. */
  public @Nullable MpiError loss() {
    return revocation != null ? revocation : layer.lossAmong(peers, Set.of());
  }

  /** Makes sure that the loss of a rank that is waited for will be noticed. */
  void watch(int source) {
    if (source != ANY_SOURCE) {
      lane(source).endpoint.expect();
      return;
    }
    for (long suspect : worker.peers().suspects()) {
      if (peers.rankOf(suspect) >= 0) {
        layer.watch(suspect);
      }
    }
  }

  /** Returns whether a receive from {@code source} is bound to fail unless its message has come. */
  boolean hasLost(int source) {
    return layer.isTroubled() && lossOf(source) != null;
  }

  @Nullable MpiError lossOf(int source) {
    if (revocation != null) {
      return revocation;
    }
    MpiError direct =
        source == ANY_SOURCE ? layer.lossAmong(peers, acknowledged) : lane(source).loss();
    return direct == null && collective ? loss() : direct;
  }

  String describe(String what, int peer, int tag) {
    String who = peer < 0 ? "any rank" : "rank " + peer + " (" + lane(peer).endpoint + ")";
    String which = tag == ANY_TAG ? "any tag" : "tag " + tag;
    return what
        + " "
        + who
        + ", "
        + (collective ? "in a collective" : "with " + which)
        + ", on "
        + name;
  }

  private Lane findLane(int peer) {
    if (peer >= MOST_NEAR || revocation != null) {
      return findFarLane(peer);
    }
    if (peer >= lanes.length) {
      lanes = Arrays.copyOf(lanes, Math.min(Math.min(size(), MOST_NEAR), 2 * peer + 1));
    }
    Lane lane = layer.laneTo(peers.processAt(peer));
    lanes[peer] = lane;
    return lane;
  }

  private Lane findFarLane(int peer) {
    if (farLanes == null) {
      farLanes = new SparseTable<>();
    }
    Lane lane = farLanes.get(peer);
    if (lane == null) {
      lane = layer.laneTo(peers.processAt(peer));
      farLanes.put(peer, lane);
    }
    return lane;
  }
}
