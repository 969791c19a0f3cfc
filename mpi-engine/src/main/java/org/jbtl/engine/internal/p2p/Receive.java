package org.jbtl.engine.internal.p2p;

import java.util.List;
import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.match.Entry;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jbtl.engine.internal.rail.StripedTransfer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The receiving side of a message; see {@link Wire}. It chooses how long data moves. */
public final class Receive extends Operation implements Outgoing, Completion {
  private static final Counter BY_GET = Counter.named("mpi_rendezvous_get");
  private static final Counter BY_PUT = Counter.named("mpi_rendezvous_put");
  private static final Counter BY_COPY = Counter.named("mpi_rendezvous_copy");

  /** Ordinals, since every short message passes here and an enum would cost a write barrier. */
  private static final byte IDLE = 0;

  private static final byte POSTED = 1;
  private static final byte TO_GET = 2;
  private static final byte GETTING = 3;
  private static final byte TO_SEND_CTS = 4;
  private static final byte STREAMING = 5;
  private static final byte AWAITING_PUT = 6;
  private static final byte TO_SEND_FIN = 7;
  private static final byte VACANT = 8;

  /** Whether it has a seat in {@link PostedReceives}, to which it then returns. */
  boolean seated;

  boolean inLine;

  private final MessageLayer layer;
  private @Nullable Entry<Receive> entry;
  private @Nullable Convertor data;
  private @Nullable MatchedSend matched;

  /** A {@link FlatMemory} place that stands in for {@link #data} until that proves necessary. */
  private long flat = FlatMemory.NONE;

  private @Nullable Object flatOwner;
  private @Nullable Sink sink;
  private @Nullable Channel channel;
  private @Nullable MpiError problem;
  private byte stage;
  private int source;
  private int tag;
  private short signature;
  private long capacity;
  private long length;
  private boolean cancelled;

  /** Whether a failure that the program has yet to acknowledge only suspends it. */
  private boolean outlastsFailures;

  /**
   * Whether it refers to the program's memory, as one that took its message flat no longer does.
   */
  private boolean bound;

  Receive(MessageLayer layer) {
    this.layer = layer;
  }

  /** Returns the convertor to prepare before the receive is started. */
  public Convertor data() {
    if (data == null) {
      data = new Convertor();
    }
    return data;
  }

  /** Has up to {@code bytes} of the message go to {@code consumer} and not to {@link #data()}. */
  public void consumeWith(Sink consumer, long bytes) {
    sink = consumer;
    capacity = bytes;
  }

  @Override
  public int source() {
    return source;
  }

  @Override
  public int tag() {
    return tag;
  }

  @Override
  public long bytes() {
    return Math.min(length, capacity);
  }

  /** Returns the signature that the message of a collective came with. */
  public int signature() {
    return signature;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public void cancel() {
    if (isSuspended()) {
      channel().suspended.remove(this);
      restart();
      stage = POSTED;
    }
    if (stage == POSTED) {
      layer.posted.remove(this);
      cancelled = true;
      source = ANY_SOURCE;
      tag = ANY_TAG;
      conclude();
    }
  }

  @Override
  public void release() {
    if (stage == IDLE) {
      if (bound) {
        forgetMemory();
      }
      stage = VACANT;
      if (!seated) {
        layer.recycle(this);
      }
    }
  }

  @Override
  public void tryComplete() {
    if (inLine && flat != FlatMemory.NONE) {
      channel().serve(source, capacity);
    }
  }

  @Override
  public String describe() {
    return channel == null
        ? "the end of a message that its collective call has left behind"
        : channel.describe("a receive from", source, tag);
  }

  @Override
  public boolean push() {
    return switch (stage) {
      case TO_GET -> get();
      case TO_SEND_CTS -> sendCts();
      default -> sendFin();
    };
  }

  @Override
  public void onComplete(@Nullable BtlException failure) {
    if (failure != null) {
      problem = MpiError.from(failure);
    }
    proceed(TO_SEND_FIN);
  }

  /** As {@link #begin}, with a {@link FlatMemory} place for {@link #data()}. */
  void beginFlat(
      Channel on,
      @Nullable Object buffer,
      long place,
      long bytes,
      int wantedSource,
      int wantedTag) {
    flat = place;
    flatOwner = buffer;
    capacity = bytes;
    await(on, wantedSource, wantedTag);
  }

  boolean isVacant() {
    return stage == VACANT;
  }

  void unseat() {
    seated = false;
    if (stage == VACANT) {
      layer.recycle(this);
    }
  }

  Entry<Receive> entry() {
    if (entry == null) {
      entry = new Entry<>(this);
    }
    return entry;
  }

  boolean isFiled() {
    return entry != null && entry.isQueued();
  }

  boolean isPosted() {
    return stage == POSTED;
  }

  boolean accepts(long context, int sender, int sentTag) {
    return (tag == sentTag || tag == ANY_TAG)
        && (source == sender || source == ANY_SOURCE)
        && channel().context == context;
  }

  /** Returns whether it waits for just this envelope, whose tag is not negative. */
  @SuppressWarnings("ReferenceEquality") // channels have no other equality
  boolean names(Channel on, int sender, int sentTag) {
    return tag == sentTag && source == sender && channel == on;
  }

  /** Takes a whole message that it accepts, or returns false to be given it as usual. */
  boolean takeFlat(long pair, long address, long count) {
    if (!fill(address, count)) {
      return false;
    }
    takeEnvelope(pair);
    finish();
    return true;
  }

  /** The same for a message that it {@link #names}. */
  boolean takeNamed(long address, long count) {
    if (!fill(address, count)) {
      return false;
    }
    finish();
    return true;
  }

  private boolean fill(long address, long count) {
    if (flat == FlatMemory.NONE
        || count > capacity
        || !FlatMemory.write(flatOwner, flat, address, (int) count)) {
      return false;
    }
    dropFlat();
    length = count;
    stage = IDLE;
    return true;
  }

  void begin(Channel on, int wantedSource, int wantedTag) {
    if (sink == null) {
      capacity = data().size();
      TypeMap.retain(data());
    }
    await(on, wantedSource, wantedTag);
  }

  /** Begins a receive with no room, which nobody will look at. */
  void beginDiscarding() {
    stage = POSTED;
  }

  Channel channel() {
    return Objects.requireNonNull(channel);
  }

  /** Takes a message that came in one piece. */
  void takeInline(long pair, Span bytes, long offset, long count) {
    takeEnvelope(pair);
    if (bytes.isNative() && takeFlat(pair, bytes.address() + offset, count)) {
      return;
    }
    length = count;
    unflatten();
    accept(0, bytes, offset, count);
    conclude();
  }

  /**
   * Takes an announced message. For an eager one, {@link #stream} follows, if only with nothing.
   */
  void match(Lane via, long pair, long total, int announced, long send) {
    unflatten();
    if (matched == null) {
      matched = new MatchedSend();
    }
    matched.lane = via;
    takeEnvelope(pair);
    length = total;
    matched.flags = announced;
    matched.received = 0;
    matched.sendId = send;
    stage = STREAMING;
  }

  /** Returns where to put the sender's key, before {@link #rendezvous}. */
  RemoteKey origin() {
    return matched().origin();
  }

  void rendezvous(List<RailKeys.Path> paths) {
    if (expected() == 0) {
      proceed(TO_SEND_FIN);
      return;
    }
    matched().receiveId = layer.receives.add(this);
    if (paths.size() > 1 && isInPlace()) {
      stripe(paths);
    } else {
      proceed(matched().has(Wire.KEYED) && isInPlace() ? TO_GET : TO_SEND_CTS);
    }
  }

  boolean isStreamingFrom(Lane from) {
    return stage == STREAMING && comesOver(from);
  }

  boolean awaitsPutFrom(Lane from) {
    return stage == AWAITING_PUT && comesOver(from);
  }

  boolean comesOver(Lane via) {
    return matched != null && via.equals(matched.lane);
  }

  /** Takes the next piece, and returns whether it was the last. */
  boolean stream(long position, int pieceFlags, Span bytes, long offset, long count) {
    checkPiece(position, count);
    accept(position, bytes, offset, count);
    matched().received += count;
    return streamed(pieceFlags);
  }

  /**
   * Returns the memory for the next piece through {@code view}, if it can be read into directly.
   */
  @Nullable Span place(long position, long count, Span view) {
    boolean fits =
        position == matched().received && count <= Math.min(expected(), capacity) - position;
    return fits && problem == null && isInPlace() && data().memory().isNative()
        ? view.wrap(data().memory(), position, count)
        : null;
  }

  /** As {@link #stream}, for a piece that is in place already. */
  boolean placed(long position, int pieceFlags, long count) {
    checkPiece(position, count);
    matched().received += count;
    data().seek(position + count);
    return streamed(pieceFlags);
  }

  void putDone(int putFlags) {
    matched().flags |= putFlags & Wire.DAMAGED;
    conclude();
  }

  /** Ends the receive because a peer is gone; the transport has completed all that it held. */
  void abandon(MpiError loss) {
    layer.posted.remove(this);
    if (stage != IDLE && stage != VACANT) {
      boolean unmatched = stage == POSTED && source == ANY_SOURCE;
      problem = unmatched && outlastsFailures ? suspend(loss) : loss;
      conclude();
    }
  }

  /**
   * Makes a receive from any source wait on, once the program has acknowledged the failures that
   * interrupt it.
   */
  public void outlastFailures() {
    outlastsFailures = true;
    MpiError early = error();
    if (early != null && source == ANY_SOURCE) {
      fail(suspend(early));
    }
  }

  @Override
  public boolean isSuspended() {
    MpiError error = error();
    return error != null && error.errorClass() == ErrorClass.PROC_FAILED_PENDING;
  }

  /** Posts a suspended receive again. */
  void resume() {
    restart();
    stage = POSTED;
    if (flat == FlatMemory.NONE) {
      TypeMap.retain(data());
    }
    channel().post(this, source, tag);
  }

  private MpiError suspend(MpiError cause) {
    if (cause.errorClass() != ErrorClass.PROC_ABORTED) {
      return cause;
    }
    channel().suspended.add(this);
    return new MpiError(
        ErrorClass.PROC_FAILED_PENDING,
        "the receive from any source waits on after ackFailed: " + cause.getMessage(),
        cause);
  }

  private void await(Channel on, int wantedSource, int wantedTag) {
    restart();
    if (!on.equals(channel)) {
      channel = on; // only on change, to skip the collector's write barrier
    }
    source = wantedSource;
    tag = wantedTag;
    length = 0;
    cancelled = false;
    outlastsFailures = false;
    stage = POSTED;
  }

  private void takeEnvelope(long pair) {
    source = Wire.source(pair);
    signature = (short) Wire.signature(pair);
    tag = Wire.tag(pair);
  }

  private void forgetMemory() {
    if (isSuspended()) {
      channel().suspended.remove(this);
    }
    if (data != null) {
      data.clear();
    }
    sink = null;
    dropFlat();
    bound = false;
  }

  private void unflatten() {
    if (flat != FlatMemory.NONE) {
      FlatMemory.prepare(data(), flatOwner, flat, capacity);
      dropFlat();
    }
  }

  private void dropFlat() {
    flat = FlatMemory.NONE;
    flatOwner = null;
  }

  private void checkPiece(long position, long count) {
    Wire.expect(
        position == matched().received && count <= expected() - position, "data out of place");
  }

  private void accept(long position, Span bytes, long offset, long count) {
    long taken = Math.min(count, capacity - position);
    if (taken > 0 && problem == null) {
      try {
        if (sink == null) {
          data().unpack(bytes, offset, taken);
        } else {
          sink.consume(position, bytes, offset, taken);
        }
      } catch (RuntimeException e) {
        problem =
            sink == null
                ? new MpiError(ErrorClass.BUFFER, String.valueOf(e.getMessage()), e)
                : MpiError.from(e);
      }
    }
  }

  private boolean streamed(int pieceFlags) {
    matched().flags |= pieceFlags & Wire.DAMAGED;
    if (matched().received < expected()) {
      return false;
    }
    if (!matched().has(Wire.EAGER)) {
      conclude();
      return true;
    }
    lane().flow.consumed(length);
    if (!matched().has(Wire.SYNCHRONOUS)) {
      conclude();
    } else {
      proceed(TO_SEND_FIN);
    }
    return true;
  }

  /** Returns how much data will come: an eager message comes whole, even if it does not fit. */
  private long expected() {
    return matched().has(Wire.EAGER) ? length : bytes();
  }

  private boolean isInPlace() {
    return sink == null && data().isContiguous();
  }

  private void proceed(byte next) {
    stage = next;
    lane().submit(this);
  }

  private void stripe(List<RailKeys.Path> paths) {
    long own = matched().receiveId;
    stage = GETTING;
    // The loss of the peer may have ended this receive by then.
    Completion done =
        failure -> {
          if (matched().receiveId == own) {
            onComplete(failure);
          }
        };
    layer.worker.track(
        new StripedTransfer(Transfer.Kind.GET, paths, data().memory(), 0, expected(), done));
  }

  private boolean get() {
    Endpoint endpoint = lane().endpoint;
    Transfer transfer = endpoint.prepareDestination(data(), expected());
    if (transfer == null) {
      return false;
    }
    stage = GETTING;
    endpoint.counters().increment(BY_GET);
    transfer.addRemote(origin(), 0, expected()).get(this);
    return true;
  }

  private boolean sendCts() {
    Endpoint endpoint = lane().endpoint;
    RemoteKey key = isInPlace() ? matched().offerKey(endpoint, data().memory(), expected()) : null;
    Span room = lane().claim(Wire.CTS, Wire.CTS_BYTES + (key == null ? 0 : RemoteKey.BYTES));
    if (room == null) {
      matched().withdrawKey();
      return false;
    }
    room.putLong(Wire.CTS_SEND, matched().sendId)
        .putLong(Wire.CTS_RECEIVE, matched().receiveId)
        .putLong(Wire.CTS_WANTED, expected())
        .putInt(Wire.CTS_FLAGS, isInPlace() && data().memory().isNative() ? Wire.CONTIGUOUS : 0);
    if (key != null) {
      key.writeTo(room, Wire.CTS_BYTES);
    }
    endpoint.commit();
    endpoint.counters().increment(key == null ? BY_COPY : BY_PUT);
    stage = key == null ? STREAMING : AWAITING_PUT;
    matched().askedForStream = key == null;
    lane().streamsAwaited += key == null ? 1 : 0;
    return true;
  }

  private boolean sendFin() {
    // With the sender gone, the message is no less received.
    if (lane().endpoint.failure() == null && !lane().signal(Wire.FIN, 0, matched().sendId)) {
      return false;
    }
    conclude();
    return true;
  }

  private void conclude() {
    stage = IDLE;
    if (matched != null && matched.lane != null) {
      leaveLane(matched);
    }
    bound = true;
    if (data != null) {
      data.memory().release();
    }
    if (problem != null) {
      fail(problem);
      problem = null;
    } else if (length > capacity) {
      fail(
          ErrorClass.TRUNCATE.error(
              "a message of "
                  + length
                  + " bytes does not fit the "
                  + capacity
                  + " of "
                  + describe()));
    } else {
      finish();
    }
  }

  private void leaveLane(MatchedSend send) {
    lane().streamsAwaited -= send.askedForStream ? 1 : 0;
    send.askedForStream = false;
    send.lane = null;
    send.withdrawKey();
    if (send.receiveId != MatchedSend.NO_ID) {
      layer.receives.remove(send.receiveId);
      send.receiveId = MatchedSend.NO_ID;
    }
    if (matched().has(Wire.DAMAGED) && problem == null) {
      problem = ErrorClass.BUFFER.error("the sender could not read its data for " + describe());
    }
  }

  private Lane lane() {
    return Objects.requireNonNull(matched().lane);
  }

  private MatchedSend matched() {
    return Objects.requireNonNull(matched);
  }
}
