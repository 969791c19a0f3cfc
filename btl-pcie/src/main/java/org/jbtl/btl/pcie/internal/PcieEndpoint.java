package org.jbtl.btl.pcie.internal;

import java.time.Duration;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Joins a {@link Channel}, for messages, and a driver's link, for transfers, to the contract. */
final class PcieEndpoint extends Endpoint {
  private static final int MESSAGES_PER_POLL = 64;

  private final PcieModule module;
  private final Driver.PeerPath path;
  private final Channel channel;
  private final FifoReader reader;
  private final FifoWriter writer;
  private final Duration patience;
  private final boolean[] granted = new boolean[AreaLayout.GRANTS];
  private final Region pinned = new Region();
  private final Region[] targets = Region.forTransfer();

  PcieEndpoint(PcieModule module, Peer peer, Driver.PeerPath path, Channel channel) {
    super(module, peer);
    this.module = module;
    this.path = path;
    this.channel = channel;
    this.reader = channel.reader;
    this.writer = channel.writer;
    // The core watches a process that it can see, and never mistakes a stopped one for dead.
    this.patience = peer.visible() ? Duration.ZERO : module.peerTimeout();
  }

  @Override
  public String device() {
    return module.driverName();
  }

  @Override
  public long rmaThreshold(Span memory) {
    return module.reaches(memory) ? module.limits().rmaThreshold() : Long.MAX_VALUE;
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    try {
      return writer.claim(tag, length);
    } catch (BtlException corrupt) {
      refuse(corrupt);
      return null;
    }
  }

  @Override
  protected void publish() {
    writer.publish();
  }

  @Override
  protected int tryPeek(Span into) {
    long header = reader.peek();
    Span message = header == FifoReader.EMPTY ? null : open(header);
    if (message == null) {
      return NOTHING;
    }
    into.wrapAddress(message.address(), message.size());
    return AreaLayout.tagOf(header);
  }

  @Override
  protected void skipPeeked() {
    reader.consume();
  }

  /** Whatever is not plainly granted goes in messages, and the target has the last word on it. */
  @Override
  protected boolean startNative(Transfer transfer) {
    Transfer.Kind kind = transfer.kind();
    if (kind == Transfer.Kind.ATOMIC
        || !module.has(kind == Transfer.Kind.PUT ? Capability.PUT : Capability.GET)) {
      return false;
    }
    for (int i = 0; i < transfer.remoteCount(); i++) {
      long offset = transfer.remoteOffset(i);
      long length = transfer.remoteLength(i);
      if (!channel.grants.find(transfer.key(i), offset, length, kind.access(), targets[i])) {
        return false;
      }
    }

    return path.start(transfer, targets);
  }

  @Override
  protected void disconnect() {
    module.forget(this);
    for (int index = 0; index < granted.length; index++) {
      revoke(index);
    }
    path.close();
    BtlException cause = failure();
    if (cause != null && cause.reason() != Reason.CLOSED && module.mayWrite()) {
      channel.part(Channel.GAVE_UP);
    }
  }

  int poll() {
    long header = reader.peek();
    int work = header == FifoReader.EMPTY ? 0 : receive(header);
    return failure() == null ? work + path.poll() : work;
  }

  /** Drops what the peer sent to an endpoint that has since been removed. */
  void discardBacklog(int entries) {
    long header;
    for (int i = 0; i < entries && (header = reader.peek()) != FifoReader.EMPTY; i++) {
      if (open(header) == null) {
        return;
      }
      reader.consume();
    }
  }

  void tick(long nanoTime) {
    path.tick(nanoTime);
    long farewell = channel.farewell();
    if (reader.peek() != FifoReader.EMPTY) {
      return; // what the peer sent before it went is delivered first
    }
    try {
      reader.audit();
    } catch (BtlException corrupt) {
      refuse(corrupt);
    }
    if (farewell == Channel.CLOSED) {
      fail(Reason.CLOSED, "the peer has closed its transport", null);
    } else if (farewell == Channel.GAVE_UP) {
      fail(Reason.PEER_LOST, "the peer has given up the link, and says why", null);
    } else if (farewell != 0) {
      fail(Reason.PROTOCOL, "the area is corrupt: farewell 0x" + Long.toHexString(farewell), null);
    } else if (!patience.isZero() && channel.silentNanos() > patience.toNanos()) {
      String seconds = PcieParameters.PEER_TIMEOUT.format(patience);
      fail(Reason.PEER_LOST, "no heartbeat for " + seconds + " s (btl_pcie_peer_timeout)", null);
    }
  }

  /** Lets the peer reach a registration natively, or returns false if the driver refuses. */
  boolean grant(int index, Registration registration) {
    Span memory = registration.memory();
    if (module.mayWrite() && path.pin(index, memory, registration.access(), pinned)) {

      granted[index] = true;
      pinned.length = memory.size();
      channel.grants.give(index, registration.key(), registration.access(), pinned);
    }
    return granted[index];
  }

  void revoke(int index) {
    if (granted[index]) {
      granted[index] = false;
      if (module.mayWrite()) {
        channel.grants.revoke(index);
      }
      path.unpin(index);
    }
  }

  private int receive(long first) {
    int count = 0;
    for (long header = first;
        header != FifoReader.EMPTY && failure() == null;
        header = reader.peek()) {
      Span message = open(header);
      if (message == null) {
        break;
      }
      try {
        deliver(AreaLayout.tagOf(header), message);
      } finally {
        reader.consume();
      }
      if (++count == MESSAGES_PER_POLL) {
        break;
      }
    }
    return count;
  }

  private @Nullable Span open(long header) {
    try {
      return reader.open(header);
    } catch (BtlException corrupt) {
      refuse(corrupt);
      return null;
    }
  }

  private void refuse(BtlException corrupt) {
    fail(Reason.PROTOCOL, String.valueOf(corrupt.getMessage()), null);
  }
}
