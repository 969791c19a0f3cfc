package org.jbtl.engine.internal.p2p;

import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The sending side of a message that could not leave whole and at once; see {@link Wire}. */
public final class Send extends Operation implements Outgoing, Completion {
  private static final Counter EAGER_STREAMS = Counter.named("mpi_eager_streams");
  private static final Counter RENDEZVOUS = Counter.named("mpi_rendezvous");
  private static final long NO_ID = -1;
  private static final int MOST_IN_FLIGHT = 8;
  private static final int MOST_DISOWNED = 16 * 1024;

  private enum Stage {
    IDLE,
    TO_START,
    STREAMING,
    AWAITING_RECEIVER,
    TO_PUT,
    PUTTING,
    TO_REPORT_FAILED_PUT,
    /** Everything is with the transport, which may still be reading the memory. */
    SENT
  }

  private final MessageLayer layer;
  private final Convertor data = new Convertor();
  private @Nullable Registration registration;
  private @Nullable RailKeys railKeys;
  private @Nullable RemoteKey target;
  private @Nullable Channel channel;
  private @Nullable Lane lane;
  private @Nullable MpiError problem;
  private Stage stage = Stage.IDLE;
  private int destination;
  private int tag;
  private int source;
  private long id = NO_ID;
  private long receiveId;
  private int inFlight;
  private long end;
  private boolean synchronous;

  /** Whether the receiver's transport has to hold each piece whole before it can be taken. */
  private boolean buffered;

  /** Whether the receiver may get the data, or ask for it to be put. */
  private boolean allowsRma;

  private boolean cancelled;
  private boolean disowned;
  private boolean cancelRequested;

  /** Whether it waits for its receive only because the receiver had no room for the data. */
  private boolean demoted;

  private @Nullable MpiError refusal;

  /**
   * Whether it ended in its lane's queue, where it stays until its turn, since a search is slow.
   */
  private boolean leftInQueue;

  Send(MessageLayer layer) {
    this.layer = layer;
  }

  /** Returns the convertor to prepare before the send is started. */
  public Convertor data() {
    return data;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public void cancel() {
    if (stage == Stage.TO_START) {
      leftInQueue = true;
      withdrawn();
    } else if (stage == Stage.AWAITING_RECEIVER && !cancelRequested) {
      cancelRequested = true;
      Lane via = lane();
      long sendId = id;
      via.submit(() -> via.signal(Wire.CANCEL, 0, sendId));
    }
  }

  @Override
  public void release() {
    if (stage == Stage.IDLE) {
      data.clear();
      if (!leftInQueue) {
        restart();
        layer.recycle(this);
      }
    }
  }

  @Override
  public void tryComplete() {
    if (stage == Stage.AWAITING_RECEIVER && end <= lane().inlineLimit && layer.isOnlyWaiter()) {
      channel().awaitFin(lane(), this, id);
    }
  }

  /** Nothing else would slow a sender that frees its requests, so too many of them make it wait. */
  @Override
  public void disown() {
    if (isHeldBack() && lane().disowned >= MOST_DISOWNED) {
      awaitDeparture();
      MpiError failure = error();
      if (failure != null) {
        throw failure;
      }
    }
    if (stage == Stage.IDLE) {
      release();
    } else {
      lane().disowned++;
      disowned = true;
    }
  }

  /** Returns whether it waits for credit or for room, and would be done if it had them. */
  boolean isHeldBack() {
    return stage == Stage.TO_START
        || (stage == Stage.STREAMING && id == NO_ID)
        || (stage == Stage.AWAITING_RECEIVER && demoted);
  }

  void refuseIfHeldBack(MpiError cause) {
    if (disowned) {
      return;
    }
    if (stage == Stage.TO_START) {
      leftInQueue = true;
      abandon(cause);
    } else if (demoted && !cancelRequested) {
      refusal = cause;
      cancel();
    }
  }

  /** Ends the send with an error, unless its data is already on its way. */
  void interrupt(Channel revoked, MpiError cause) {
    if (!revoked.equals(channel)) {
      return;
    }
    if (stage == Stage.TO_START) {
      leftInQueue = true;
      abandon(cause);
    } else if (stage == Stage.AWAITING_RECEIVER && !cancelRequested) {
      refusal = cause;
      cancel();
    }
  }

  void awaitDeparture() {
    channel().worker().awaitUntil(() -> !isHeldBack(), this::describe);
  }

  @Override
  public String describe() {
    return Objects.requireNonNull(channel)
        .describe("a send of " + end + " bytes to", destination, tag);
  }

  @Override
  public boolean push() {
    if (stage == Stage.TO_START && !sendEnvelope()) {
      return false;
    }
    if (stage == Stage.STREAMING && !stream()) {
      return false;
    }
    if (stage == Stage.TO_PUT && !put()) {
      return false;
    }
    if (stage == Stage.TO_REPORT_FAILED_PUT) {
      if (!lane().signal(Wire.PUT_FAILED, 0, receiveId)) {
        return false;
      }
      stage = Stage.SENT;
    }
    concludeIfSent();
    return true;
  }

  @Override
  public void onComplete(@Nullable BtlException failure) {
    inFlight--;
    if (failure != null && problem == null) {
      problem = MpiError.from(failure);
    }
    if (stage == Stage.PUTTING && failure == null) {
      taken();
    } else if (stage == Stage.PUTTING) {
      stage = Stage.TO_REPORT_FAILED_PUT;
      lane().submit(this);
    } else {
      if (failure != null) {
        // The receiver would wait for this piece for ever.
        lane().endpoint.fail(failure.reason(), "a piece of a message could not be sent", failure);
      }
      concludeIfSent();
    }
  }

  void start(Channel on, Lane via, int destination, int source, int tag, boolean synchronous) {
    begin(on, via, destination, tag);
    this.source = source;
    this.synchronous = synchronous;
    end = data.size();
    MpiError loss = via.loss();
    if (loss != null) {
      fail(loss);
    } else {
      TypeMap.retain(data);
      allowsRma = data.isContiguous() && !(suitsRma(via) && via.endpoint.prefersMessages(end));
      stage = Stage.TO_START;
      via.submitInOrder(this);
    }
  }

  /**
   * Begins as a send whose SYNC message is about to leave, and returns the id that it is to carry.
   */
  long startSync(Channel on, Lane via, int destination, int tag, long length) {
    begin(on, via, destination, tag);
    end = length;
    demoted = false;
    stage = Stage.AWAITING_RECEIVER;
    id = layer.sends.add(this);
    return id;
  }

  private void begin(Channel on, Lane via, int destination, int tag) {
    this.channel = on;
    this.lane = via;
    this.destination = destination;
    this.tag = tag;
    restart();
    cancelled = false;
    cancelRequested = false;
    refusal = null;
    disowned = false;
    buffered = false;
    problem = null;
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }

  boolean awaits(Lane from) {
    return stage == Stage.AWAITING_RECEIVER && from.equals(lane);
  }

  boolean goesOver(Lane via) {
    return via.equals(lane);
  }

  /** The receiver asks for the data: by put if the message has a key, or else as a stream. */
  void onCts(Span message) {
    receiveId = message.getLong(Wire.CTS_RECEIVE);
    end = message.getLong(Wire.CTS_WANTED);
    boolean keyed = message.size() == Wire.CTS_BYTES + RemoteKey.BYTES;
    Wire.expect(
        end > 0 && end <= data.size() && receiveId >= 0 && (!keyed || data.isContiguous()),
        "a request for data that was not offered");
    if (keyed) {
      target = (target == null ? new RemoteKey() : target).readFrom(message, Wire.CTS_BYTES);
    }
    buffered = (message.getInt(Wire.CTS_FLAGS) & Wire.CONTIGUOUS) == 0;
    stage = keyed ? Stage.TO_PUT : Stage.STREAMING;
    lane().submit(this);
  }

  void taken() {
    stage = Stage.SENT;
    concludeIfSent();
  }

  void withdrawn() {
    cancelled = refusal == null;
    if (!cancelled) {
      problem = refusal;
    }
    taken();
  }

  /** Ends the send because its peer is gone; the transport has completed all that it held. */
  void abandon(MpiError loss) {
    if (stage != Stage.IDLE) {
      problem = loss;
      taken();
    }
  }

  private boolean sendEnvelope() {
    Lane via = lane();
    long length = data.size();
    demoted = !synchronous && length <= via.eagerLimit && !via.flow.hasCredit();
    if (demoted) {
      via.flow.reportStarvation();
      if (!via.flow.isPeerExhausted()) {
        return false;
      }
    } else if (!synchronous && length <= via.inlineLimit(data.isContiguous()) && problem == null) {
      return sendInline(via);
    }
    RailKeys stripes = offerRails(via);
    boolean keyed = stripes == null && allowsRma && suitsRma(via) && offerKey(via);
    // A synchronous send waits for the receiver in any case, so only one piece goes ahead.
    int longest = via.pieceFor(length, data.isContiguous());
    long eagerLimit = synchronous ? Math.min(via.eagerLimit, longest) : via.eagerLimit;
    boolean eager = !keyed && length <= eagerLimit && via.flow.hasCredit();
    // A message of its own pays only if it saves the data a copy on each side.
    boolean dataFollows = eager && !synchronous && via.receivesInPlace && goesInPlace(via, length);
    int piece = eager && !dataFollows ? (int) Math.min(length, longest) : 0;
    Span room =
        via.claim(
            Wire.RTS,
            Wire.RTS_BYTES + (stripes != null ? stripes.bytes() : keyed ? RemoteKey.BYTES : piece));
    if (room == null) {
      withdrawKey();
      return false;
    }
    if (synchronous || !eager) {
      id = layer.sends.add(this);
    }
    if (keyed) {
      Objects.requireNonNull(registration).key().writeTo(room, Wire.RTS_BYTES);
    } else if (stripes != null) {
      stripes.writeTo(room, Wire.RTS_BYTES);
    }
    pack(room, Wire.RTS_BYTES, piece);
    int flags =
        (eager ? Wire.EAGER : 0)
            | (synchronous ? Wire.SYNCHRONOUS : 0)
            | (keyed ? Wire.KEYED : 0)
            | (stripes != null ? Wire.STRIPED : 0)
            | (allowsRma ? Wire.CONTIGUOUS : 0);
    Wire.putEnvelope(room.address(), channel().context, source, tag);
    room.putLong(Wire.LENGTH, length).putLong(Wire.SEND, id).putInt(Wire.FLAGS, flags | damage());
    if (dataFollows) {
      via.endpoint.commitLater();
    } else {
      via.endpoint.commit();
    }
    via.endpoint.counters().increment(eager ? EAGER_STREAMS : RENDEZVOUS);
    if (eager) {
      via.flow.spend(length);
    }
    receiveId = Wire.EAGER_STREAM;
    end = length;
    stage = id == NO_ID ? Stage.STREAMING : Stage.AWAITING_RECEIVER;
    return true;
  }

  private boolean sendInline(Lane via) {
    try {
      if (!via.sendInline(channel().context, source, tag, data)) {
        return false;
      }
      stage = Stage.SENT;
      return true;
    } catch (IllegalStateException refused) {
      problem = new MpiError(ErrorClass.BUFFER, String.valueOf(refused.getMessage()), refused);
      return sendEnvelope();
    }
  }

  private @Nullable RailKeys offerRails(Lane via) {
    if (!via.rails.isEmpty()
        && data.size() >= Math.max(layer.stripeSize(), via.eagerLimit + 1L)
        && data.isContiguous()) {
      railKeys = new RailKeys(via.rails, via.longestPiece, data.memory(), Access.READ);
    }
    return railKeys;
  }

  private boolean suitsRma(Lane via) {
    return data.size() > via.inlineLimit && data.size() >= via.endpoint.rmaThreshold(data.memory());
  }

  private boolean offerKey(Lane via) {
    BtlModule module = via.endpoint.module();
    if (!module.has(Capability.GET) || via.endpoint.prefersPut()) {
      return false;
    }
    if (registration == null) {
      registration = new Registration();
    }
    if (!module.register(data.memory(), Access.READ, registration).key().isExposed()) {
      withdrawKey();
      return false;
    }
    return true;
  }

  private void withdrawKey() {
    if (registration != null) {
      registration.close();
    }
    if (railKeys != null) {
      railKeys.close();
      railKeys = null;
    }
  }

  private boolean stream() {
    Lane via = lane();
    while (data.position() < end) {
      long left = end - data.position();
      boolean inPlace = goesInPlace(via, left);
      // With no copy to overlap, the fewer pieces the better.
      int most = inPlace && !buffered ? via.longestPiece : via.pieceFor(end, data.isContiguous());
      int piece = (int) Math.min(left, most);
      if (!via.takeTurn() || !(inPlace ? sendInPlace(via, piece) : sendCopy(via, piece))) {
        return false;
      }
    }
    stage = Stage.SENT;
    return true;
  }

  private boolean goesInPlace(Lane via, long length) {
    return via.sendsInPlace
        && length > via.inlineLimit
        && data.isContiguous()
        && data.memory().isNative();
  }

  private boolean sendCopy(Lane via, int piece) {
    Span room = via.claim(Wire.DATA, Wire.DATA_BYTES + piece);
    if (room == null) {
      return false;
    }
    long position = data.position();
    pack(room, Wire.DATA_BYTES, piece);
    putDataHeader(room, position);
    via.endpoint.commit();
    return true;
  }

  private boolean sendInPlace(Lane via, int piece) {
    long position = data.position();
    Fragment fragment =
        inFlight < MOST_IN_FLIGHT
            ? via.endpoint.module().prepareSource(data, Wire.DATA_BYTES, piece)
            : null;
    if (fragment == null) {
      return false;
    }
    putDataHeader(fragment.data(), position);
    inFlight++;
    via.endpoint.send(Wire.DATA, fragment, this);
    return true;
  }

  private void putDataHeader(Span header, long position) {
    header.putLong(Wire.DATA_RECEIVE, receiveId).putInt(Wire.DATA_FLAGS, damage());
    header.putLong(Wire.DATA_POSITION, position);
  }

  private boolean put() {
    Transfer transfer = lane().endpoint.prepareSource(data, end);
    if (transfer == null) {
      return false;
    }
    stage = Stage.PUTTING;
    inFlight++;
    transfer
        .addRemote(Objects.requireNonNull(target), 0, end)
        .withDataUnconfirmed(receiveId)
        .put(this);
    return true;
  }

  /** A device that refuses a copy fails both sides, and leaves the stream in step. */
  private void pack(Span room, int offset, int length) {
    long next = data.position() + length;
    try {
      data.pack(room, offset, length);
    } catch (IllegalStateException refused) {
      problem = new MpiError(ErrorClass.BUFFER, String.valueOf(refused.getMessage()), refused);
      data.seek(next);
    }
  }

  private int damage() {
    return problem == null ? 0 : Wire.DAMAGED;
  }

  private void concludeIfSent() {
    if (stage != Stage.SENT || inFlight > 0) {
      return;
    }
    stage = Stage.IDLE;
    lane().disowned -= disowned ? 1 : 0;
    withdrawKey();
    data.memory().release();
    if (id != NO_ID) {
      layer.sends.remove(id);
      id = NO_ID;
    }
    if (problem == null) {
      finish();
    } else {
      fail(problem);
    }
  }

  private Lane lane() {
    return Objects.requireNonNull(lane);
  }
}
