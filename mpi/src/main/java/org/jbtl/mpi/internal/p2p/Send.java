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
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The sending side of a message that could not leave whole and at once; see {@link Wire}. */
public final class Send extends Operation implements Outgoing, Completion {
  private static final Counter EAGER_STREAMS = Counter.named("mpi_eager_streams");
  private static final Counter RENDEZVOUS = Counter.named("mpi_rendezvous");
  private static final int NO_ID = -1;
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
  private int id = NO_ID;
  private int receiveId;
  private int inFlight;
  private long end;
  private boolean synchronous;

  /** Whether the receiver's transport has to hold each piece whole before it can be taken. */
  private boolean buffered;

  private boolean cancelled;
  private boolean disowned;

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
      link().withdraw(this);
      withdrawn();
    } else if (stage == Stage.AWAITING_RECEIVER) {
      Link via = link();
      int sendId = id;
      // In order, so that it cannot hit a later send that is given the same number.
      via.submitInOrder(() -> via.signal(Wire.CANCEL, 0, sendId));
    }
  }

  @Override
  public void release() {
    if (stage == Stage.IDLE) {
      data.clear();
      restart();
      messenger.recycle(this);
    }
  }

  /** Nothing else would slow a sender that frees its requests, so too many of them make it wait. */
  @Override
  public void disown() {
    if (stage != Stage.IDLE && link().disowned < MOST_DISOWNED) {
      link().disowned++;
      disowned = true;
      return;
    }
    channel().engine().awaitQuietly(this);
    release();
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

  void start(Channel on, Link via, int destination, int tag, boolean synchronous) {
    this.channel = on;
    this.link = via;
    this.destination = destination;
    this.tag = tag;
    this.synchronous = synchronous;
    restart();
    cancelled = false;
    buffered = false;
    problem = null;
    MpiError loss = via.loss();
    if (loss != null) {
      fail(loss);
    } else {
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
    receiveId = message.getInt(Wire.CLEAR_RECEIVE);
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
    cancelled = true;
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
    if (!synchronous && length <= via.wholeLimit && via.canAfford(length) && problem == null) {
      return sendWhole(via);
    }
    boolean keyed = length > via.wholeLimit && offerKey(via);
    // A synchronous send waits for the receiver in any case, so only one piece goes ahead.
    long eagerLimit = synchronous ? Math.min(via.eagerLimit, via.pieceLimit) : via.eagerLimit;
    boolean eager = !keyed && length <= eagerLimit && via.canAfford(length);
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
    Wire.putEnvelope(room.address(), channel().context, channel().rank, tag);
    room.putLong(Wire.LENGTH, length).putInt(Wire.SEND, id).putInt(Wire.FLAGS, flags | damage());
    if (dataFollows) {
      via.endpoint.commitLater();
    } else {
      via.endpoint.commit();
    }
    via.endpoint.counters().increment(eager ? EAGER_STREAMS : RENDEZVOUS);
    if (eager) {
      via.spend(length);
    }
    receiveId = Wire.EAGER_STREAM;
    end = length;
    stage = id == NO_ID ? Stage.STREAMING : Stage.AWAITING_RECEIVER;
    return true;
  }

  private boolean sendWhole(Link via) {
    try {
      if (!via.sendWhole(channel().context, channel().rank, tag, data, false)) {
        return false;
      }
      stage = Stage.SENT;
      return true;
    } catch (IllegalStateException freed) {
      problem = new MpiError(ErrorClass.BUFFER, String.valueOf(freed.getMessage()), freed);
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
        && data.memory().isNative()
        && !data.memory().isFreed(); // only a copy can tell the receiver of the damage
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
    header.putInt(Wire.DATA_RECEIVE, receiveId).putInt(Wire.DATA_FLAGS, damage());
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

  /** Memory that was freed under the send fails both sides, and leaves the stream in step. */
  private void pack(Span room, int offset, int length) {
    long next = data.position() + length;
    try {
      data.pack(room, offset, length);
    } catch (IllegalStateException freed) {
      problem = new MpiError(ErrorClass.BUFFER, String.valueOf(freed.getMessage()), freed);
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
