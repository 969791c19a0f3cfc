package org.jbtl.btl.efa.internal;

import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.btl.efa.internal.fabric.Request;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The frames to and from one peer.
 *
 * <p>A sender may be a window of messages ahead of the receiver's handlers, which bounds what the
 * provider and the {@link ReorderBuffer} have to hold. Acknowledgements ride on the frames that go
 * the other way; one travels alone only after half a window.
 */
final class EfaEndpoint extends Endpoint {
  private static final Counter REORDERED = Counter.named("reordered");
  private static final Counter IN_PLACE = Counter.named("sent_in_place");

  final EfaAddress peerAddress;
  final SendQueue sendQueue;
  final ReorderBuffer reorderBuffer;
  final PeerDeadlines deadlines;
  private final EfaModule module;
  private final Hardware hardware;
  private final Span room = new Span();
  private final Span message = new Span();
  private final long route;
  private final int window;
  private final int halfOwnWindow;
  private @Nullable Slot claimedSlot;
  private int claimedTag;
  private int claimedLength;
  private int sequence;
  private int issued;
  private int acknowledged;
  private int delivered;
  private int reported;
  private int vouchedEpoch = KeyDirectory.NO_EPOCH;
  private long arrivals;
  private boolean lost;
  private boolean disconnected;

  @SuppressWarnings("this-escape") // the parts only keep the reference
  EfaEndpoint(EfaModule module, Peer peer, EfaAddress peerAddress, long address) {
    super(module, peer);
    this.module = module;
    this.hardware = module.hardware;
    this.peerAddress = peerAddress;
    this.route = Frame.route(peerAddress.token(), module.job().self().rank());
    this.window = peerAddress.window();
    this.halfOwnWindow = module.ownAddress.window() / 2;
    this.sendQueue = new SendQueue(this, module, address);
    this.reorderBuffer = new ReorderBuffer(module.ownAddress.window());
    this.deadlines = new PeerDeadlines(this, module.job());
  }

  @Override
  public long rmaThreshold(Span memory) {
    return module.rma.offers(this, Transfer.Kind.GET) && hardware.domain.reaches(memory)
        ? hardware.limits.rmaThreshold()
        : Long.MAX_VALUE;
  }

  @Override
  public boolean prefersPut() {
    return hardware.isStream && module.rma.offers(this, Transfer.Kind.PUT);
  }

  @Override
  public String device() {
    return hardware.device;
  }

  @Override
  public void expect() {
    deadlines.expect();
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    Slot slot = maySend() ? hardware.poolFor(Frame.HEADER_BYTES + length).peek() : null;
    if (slot == null) {
      return null;
    }
    claimedSlot = slot;
    claimedTag = tag;
    claimedLength = length;
    return room.wrapAddress(slot.buffer + Frame.HEADER_BYTES, length);
  }

  @Override
  protected void publish() {
    Slot slot = Objects.requireNonNull(claimedSlot);
    if (!disconnected) {
      stamp(slot, claimedTag);
      sendQueue.sendFrame(slot, Frame.HEADER_BYTES + claimedLength);
    }
  }

  @Override
  protected boolean transmit(Fragment fragment) {
    return maySend() && (sendInPlace(fragment) || super.transmit(fragment));
  }

  @Override
  protected boolean startNative(Transfer transfer) {
    return module.rma.start(this, transfer);
  }

  @Override
  protected void disconnect() {
    disconnected = true;
    lost = true;
    sendQueue.discard();
    reorderBuffer.clear();
    module.forget(this);
  }

  /** Takes a frame that has this module's token and this peer's rank, and its slot. */
  void onFrame(Slot slot) {
    long frame = slot.buffer;
    arrivals++;
    // Acknowledgements overtake each other, so one that is behind is merely old.
    int advance = Frame.acknowledged(frame) - acknowledged;
    if (advance > 0 && advance <= unacknowledged()) {
      acknowledged += advance;
    }
    if (Frame.isControl(frame) || failure() != null) {
      slot.pool.give(slot);
    } else if (reorderBuffer.admit(Frame.sequence(frame))) {
      deliverFrame(slot);
    } else if (reorderBuffer.hold(Frame.sequence(frame), slot)) {
      counters().increment(REORDERED);
      module.drain(this);
    } else {
      slot.pool.give(slot);
      fail(
          Reason.PROTOCOL,
          "the peer sent message "
              + Frame.sequence(frame)
              + " when "
              + reorderBuffer.expected()
              + " was due",
          null);
    }
  }

  /** Delivers the held frames that are due. */
  void deliverHeld() {
    for (Slot slot = reorderBuffer.next(); slot != null; slot = reorderBuffer.next()) {
      deliverFrame(slot);
    }
  }

  /** Takes the completion data of a write. */
  void onData(long data) {
    arrivals++;
    delivered++;
    try {
      deliverData(data);
    } finally {
      acknowledgeIfDue();
    }
  }

  /** Ends an operation that the provider had. */
  void onCompleted(Slot slot, @Nullable BtlException failure) {
    sendQueue.countCompletion();
    retire(slot, failure);
  }

  /** Frees an operation's slot and, while the peer is connected, tells whoever started it. */
  void retire(Slot slot, @Nullable BtlException failure) {
    Fragment fragment = slot.fragment;
    RdmaOperation operation = slot.operation;
    sendQueue.release(slot);
    if (operation != null) {
      slot.operation = null;
      operation.onCompleted(slot, failure);
      return;
    }
    if (slot.registration != null) {
      hardware.domain.giveBack(slot.registration, module.counters());
      slot.registration = null;
    }
    slot.fragment = null;
    slot.body.clear();
    slot.pool.give(slot);
    if (fragment != null && !disconnected) {
      fragment.complete(failure);
    }
  }

  /** Stops sending, because an operation failed in a way that may have lost a message. */
  void onFault(Slot slot, int code, String text) {
    String what =
        switch (slot.use) {
          case READ -> "a read failed: ";
          case WRITE -> "a write failed: ";
          case ATOMIC -> "an atomic operation failed: ";
          default -> "a send failed: ";
        };
    lose(Faults.meansPeerLost(code) ? Reason.PEER_LOST : Reason.DRIVER, what + text);
  }

  /** Stops sending, and fails once what the peer has already sent is delivered. */
  void lose(Reason reason, String what) {
    lost = true;
    deadlines.condemn(reason, what);
  }

  boolean isLost() {
    return lost;
  }

  boolean isDisconnected() {
    return disconnected;
  }

  /** Returns a number that changes whenever anything comes from the peer. */
  long arrivals() {
    return arrivals;
  }

  boolean hasTraffic() {
    return arrivals > 0 || issued != 0;
  }

  int unacknowledged() {
    return issued - acknowledged;
  }

  /** Takes room in the window for completion data, if fewer than {@code limit} units are out. */
  boolean reserveData(int limit) {
    if (unacknowledged() >= Math.min(limit, window)) {
      return false;
    }
    issued++;
    return true;
  }

  /** Returns what {@link #reserveData} took, for a write that never arrived. */
  void cancelData() {
    issued--;
  }

  /** Returns the key epoch of the message whose handler is running, if one is. */
  int vouchedEpoch() {
    return vouchedEpoch;
  }

  /** Sends a frame whose completion shows that the device still reaches the peer. */
  void ping() {
    Slot slot = controlFrame();
    if (slot != null) {
      sendQueue.submitFrame(slot, Frame.HEADER_BYTES);
    }
  }

  /** Sends an acknowledgement of its own, unless one has gone with a message. */
  void acknowledgeIfDue() {
    // A peer that has said goodbye waits to hear that it was heard.
    if (delivered - reported >= halfOwnWindow || failure() != null) {
      Slot slot = controlFrame();
      if (slot != null) {
        sendQueue.sendFrame(slot, Frame.HEADER_BYTES);
      }
    }
  }

  /** Hands a transfer back to the core. */
  void carryInMessages(Transfer transfer) {
    emulate(transfer);
  }

  private boolean maySend() {
    return unacknowledged() < window && sendQueue.hasRoom() && !lost;
  }

  private void stamp(Slot slot, int tag) {
    issued++;
    reported = delivered;
    Frame.write(slot.buffer, route, tag, delivered, sequence++, module.directory.epoch());
  }

  private @Nullable Slot controlFrame() {
    Slot slot = lost ? null : hardware.shortSlots.peek();
    if (slot != null) {
      reported = delivered;
      Frame.writeControl(slot.buffer, route, delivered);
    }
    return slot;
  }

  private void deliverFrame(Slot slot) {
    long frame = slot.buffer;
    delivered++;
    vouchedEpoch = Frame.epoch(frame);
    try {
      deliver(
          Frame.tag(frame),
          message.wrapAddress(frame + Frame.HEADER_BYTES, slot.length - Frame.HEADER_BYTES));
    } finally {
      vouchedEpoch = KeyDirectory.NO_EPOCH;
      slot.pool.give(slot);
      acknowledgeIfDue();
    }
  }

  private boolean sendInPlace(Fragment fragment) {
    Span body = fragment.body();
    // The core may have to recall the bodies of its own messages, which a provider does not allow.
    if (body.size() <= module.maxMemcpy || !body.isNative() || fragment.tag() > MAX_TAG) {
      return false;
    }
    long head = Frame.HEADER_BYTES + fragment.data().size();
    Slot slot = hardware.poolFor(head).take();
    if (slot == null) {
      return false;
    }
    long descriptor = 0;
    if (hardware.domain.needsDescriptor(body)) {
      Entry<Region> entry = hardware.domain.borrow(body, Access.READ, module.counters());
      if (entry == null) {
        slot.pool.give(slot);
        return false;
      }
      slot.registration = entry;
      descriptor = entry.handle().descriptor();
    }
    stamp(slot, fragment.tag());
    room.wrapAddress(slot.buffer + Frame.HEADER_BYTES, fragment.data().size());
    Span.copy(fragment.data(), 0, room, 0, room.size());
    Request.setLocal(slot.request, 0, slot.buffer, head, slot.descriptor);
    Request.setLocal(slot.request, 1, body.address(), body.size(), descriptor);
    Request.sealMessage(slot.request, 2, sendQueue.peer(), slot.context);
    slot.use = Slot.Use.GATHER;
    slot.fragment = fragment;
    slot.body.wrap(body).retain();
    counters().increment(IN_PLACE);
    sendQueue.submit(slot);
    return true;
  }
}
