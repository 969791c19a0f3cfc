package org.jbtl.mpi.internal.p2p;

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
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.TypeMap;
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
    TO_ANNOUNCE,
    STREAMING,
    AWAITING_RECEIVER,
    TO_PUT,
    PUTTING,
    TO_REPORT_PUT,
    /** Everything is with the transport, which may still be reading the memory. */
    SENT
  }

  private final Messenger messenger;
  private final Convertor data = new Convertor();
  private final Registration registration = new Registration();
  private final RemoteKey target = new RemoteKey();
  private @Nullable Channel channel;
  private @Nullable Link link;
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

  private boolean cancelled;
  private boolean disowned;
  private boolean cancelRequested;

  /** Whether it waits for its receive only because the receiver had no room for the data. */
  private boolean demoted;

  private @Nullable MpiError refusal;

  /**
   * Whether it ended in its link's queue, where it stays until its turn, since a search is slow.
   */
  private boolean leftInQueue;

  Send(Messenger messenger) {
    this.messenger = messenger;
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
    if (stage == Stage.TO_ANNOUNCE) {
      leftInQueue = true;
      withdrawn();
    } else if (stage == Stage.AWAITING_RECEIVER && !cancelRequested) {
      cancelRequested = true;
      Link via = link();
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
        messenger.recycle(this);
      }
    }
  }

  /** Nothing else would slow a sender that frees its requests, so too many of them make it wait. */
  @Override
  public void disown() {
    if (isHeldBack() && link().disowned >= MOST_DISOWNED) {
      awaitDeparture();
      MpiError failure = error();
      if (failure != null) {
        throw failure;
      }
    }
    if (stage == Stage.IDLE) {
      release();
    } else {
      link().disowned++;
      disowned = true;
    }
  }

  /** Returns whether it waits for credit or for room, and would be done if it had them. */
  boolean isHeldBack() {
    return stage == Stage.TO_ANNOUNCE
        || (stage == Stage.STREAMING && id == NO_ID)
        || (stage == Stage.AWAITING_RECEIVER && demoted);
  }

  void refuseIfHeldBack(MpiError cause) {
    if (disowned) {
      return;
    }
    if (stage == Stage.TO_ANNOUNCE) {
      leftInQueue = true;
      abandon(cause);
    } else if (demoted && !cancelRequested) {
      refusal = cause;
      cancel();
    }
  }

  void awaitDeparture() {
    channel().engine().awaitUntil(() -> !isHeldBack(), this::describe);
  }

  @Override
  public String describe() {
    return Objects.requireNonNull(channel)
        .describe("a send of " + data.size() + " bytes to", destination, tag);
  }

  @Override
  public boolean push() {
    if (stage == Stage.TO_ANNOUNCE && !announce()) {
      return false;
    }
    if (stage == Stage.STREAMING && !stream()) {
      return false;
    }
    if (stage == Stage.TO_PUT && !put()) {
      return false;
    }
    if (stage == Stage.TO_REPORT_PUT) {
      if (!link().signal(Wire.PUT_DONE, damage(), receiveId)) {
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
    if (stage == Stage.PUTTING) {
      stage = Stage.TO_REPORT_PUT;
      link().submit(this);
    } else {
      if (failure != null) {
        // The receiver would wait for this piece for ever.
        link().endpoint.fail(failure.reason(), "a piece of a message could not be sent", failure);
      }
      concludeIfSent();
    }
  }

  void start(Channel on, Link via, int destination, int source, int tag, boolean synchronous) {
    this.source = source;
    this.channel = on;
    this.link = via;
    this.destination = destination;
    this.tag = tag;
    this.synchronous = synchronous;
    restart();
    cancelled = false;
    cancelRequested = false;
    refusal = null;
    disowned = false;
    buffered = false;
    problem = null;
    MpiError loss = via.loss();
    if (loss != null) {
      fail(loss);
    } else {
      TypeMap.retain(data);
      stage = Stage.TO_ANNOUNCE;
      via.submitInOrder(this);
    }
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }

  boolean awaits(Link from) {
    return stage == Stage.AWAITING_RECEIVER && from.equals(link);
  }

  boolean goesOver(Link via) {
    return via.equals(link);
  }

  /** The receiver asks for the data: by put if the message has a key, or else as a stream. */
  void cleared(Span message) {
    receiveId = message.getLong(Wire.CLEAR_RECEIVE);
    end = message.getLong(Wire.CLEAR_WANTED);
    boolean keyed = message.size() == Wire.CLEAR_BYTES + RemoteKey.BYTES;
    Wire.expect(
        end > 0 && end <= data.size() && receiveId >= 0 && (!keyed || data.isContiguous()),
        "a request for data that was not offered");
    if (keyed) {
      target.readFrom(message, Wire.CLEAR_BYTES);
    }
    buffered = (message.getInt(Wire.CLEAR_FLAGS) & Wire.CONTIGUOUS) == 0;
    stage = keyed ? Stage.TO_PUT : Stage.STREAMING;
    link().submit(this);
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

  private boolean announce() {
    Link via = link();
    long length = data.size();
    demoted = !synchronous && length <= via.eagerLimit && !via.flow.hasCredit();
    if (demoted) {
      via.flow.reportStarvation();
      if (!via.flow.isPeerExhausted()) {
        return false;
      }
    } else if (!synchronous && length <= via.wholeLimit && problem == null) {
      return sendWhole(via);
    }
    boolean keyed = length > via.wholeLimit && offerKey(via);
    // A synchronous send waits for the receiver in any case, so only one piece goes ahead.
    long eagerLimit = synchronous ? Math.min(via.eagerLimit, via.pieceLimit) : via.eagerLimit;
    boolean eager = !keyed && length <= eagerLimit && via.flow.hasCredit();
    boolean dataFollows = eager && !synchronous && goesInPlace(via, length);
    int piece = eager && !dataFollows ? (int) Math.min(length, via.pieceLimit) : 0;
    Span room = via.claim(Wire.ANNOUNCE, Wire.ANNOUNCE_BYTES + (keyed ? RemoteKey.BYTES : piece));
    if (room == null) {
      registration.close();
      return false;
    }
    if (synchronous || !eager) {
      id = messenger.sends.add(this);
    }
    if (keyed) {
      registration.key().writeTo(room, Wire.ANNOUNCE_BYTES);
    }
    pack(room, Wire.ANNOUNCE_BYTES, piece);
    int flags =
        (eager ? Wire.EAGER : 0)
            | (synchronous ? Wire.SYNCHRONOUS : 0)
            | (keyed ? Wire.KEYED : 0)
            | (data.isContiguous() ? Wire.CONTIGUOUS : 0);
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

  private boolean sendWhole(Link via) {
    try {
      if (!via.sendWhole(channel().context, source, tag, data, false)) {
        return false;
      }
      stage = Stage.SENT;
      return true;
    } catch (IllegalStateException refused) {
      problem = new MpiError(ErrorClass.BUFFER, String.valueOf(refused.getMessage()), refused);
      return announce();
    }
  }

  private boolean offerKey(Link via) {
    BtlModule module = via.endpoint.module();
    if (!data.isContiguous()
        || !module.has(Capability.GET)
        || data.size() < via.endpoint.rmaThreshold(data.memory())) {
      return false;
    }
    if (!module.register(data.memory(), Access.READ, registration).key().isExposed()) {
      registration.close();
      return false;
    }
    return true;
  }

  private boolean stream() {
    Link via = link();
    while (data.position() < end) {
      long left = end - data.position();
      boolean inPlace = goesInPlace(via, left);
      // With no copy to overlap, the fewer pieces the better.
      int most = inPlace && !buffered ? via.longestPiece : via.pieceAt(data.position());
      int piece = (int) Math.min(left, most);
      if (!via.takeTurn() || !(inPlace ? sendInPlace(via, piece) : sendCopy(via, piece))) {
        return false;
      }
    }
    stage = Stage.SENT;
    return true;
  }

  private boolean goesInPlace(Link via, long length) {
    return via.sendsInPlace
        && length > via.wholeLimit
        && data.isContiguous()
        && data.memory().isNative();
  }

  private boolean sendCopy(Link via, int piece) {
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

  private boolean sendInPlace(Link via, int piece) {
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
    Transfer transfer = link().endpoint.prepareSource(data, end);
    if (transfer == null) {
      return false;
    }
    stage = Stage.PUTTING;
    inFlight++;
    transfer.addRemote(target, 0, end).put(this);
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
    link().disowned -= disowned ? 1 : 0;
    registration.close();
    data.memory().release();
    if (id != NO_ID) {
      messenger.sends.remove(id);
      id = NO_ID;
    }
    if (problem == null) {
      finish();
    } else {
      fail(problem);
    }
  }

  private Link link() {
    return Objects.requireNonNull(link);
  }
}
