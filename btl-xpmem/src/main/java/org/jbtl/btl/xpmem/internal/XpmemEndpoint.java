package org.jbtl.btl.xpmem.internal;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.xpmem.internal.copy.CopyEndpoint;
import org.jbtl.btl.xpmem.internal.copy.HelpRequest;
import org.jbtl.btl.xpmem.internal.copy.PeerCopies;
import org.jbtl.btl.xpmem.internal.ring.Mailbox;
import org.jbtl.btl.xpmem.internal.ring.NamedFile;
import org.jbtl.btl.xpmem.internal.ring.RingLayout;
import org.jbtl.btl.xpmem.internal.ring.RingReader;
import org.jbtl.btl.xpmem.internal.ring.RingWriter;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.btl.xpmem.internal.ring.Trays;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The rings to and from one peer, and single copy with it; each is set up on first use. */
final class XpmemEndpoint extends Endpoint implements CopyEndpoint {
  private static final int MESSAGES_PER_POLL = 32;

  private final XpmemModule module;
  private final int place;
  private final SharedFile.Handle theirFile;

  /** Null unless the peer is in another container, where only the rings reach it. */
  private final @Nullable NamedFile named;

  private final Trays trays = new Trays();
  private final Span room = new Span();
  private final Span message = new Span();
  private @Nullable Arena mappings;
  private @Nullable Mailbox theirMailbox;
  private @Nullable RingWriter outgoing;
  private @Nullable RingReader incoming;
  private @Nullable PeerCopies copies;
  private long peekedHeader;

  XpmemEndpoint(
      XpmemModule module,
      Peer peer,
      int place,
      SharedFile.Handle theirFile,
      @Nullable NamedFile named) {
    super(module, peer);
    this.module = module;
    this.place = place;
    this.theirFile = theirFile;
    this.named = named;
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    RingWriter ring = outgoing != null ? outgoing : openOutgoing();
    long address = ring == null ? RingWriter.FULL : ring.claim(tag, length, module.arrivals);
    return address == RingWriter.FULL ? null : room.wrapAddress(address, length);
  }

  @Override
  protected void publish() {
    if (outgoing != null && theirMailbox != null) {
      outgoing.publish();
      theirMailbox.wakeOwner();
    }
  }

  @Override
  protected int tryPeek(Span into) {
    RingReader ring = incoming;
    long header = ring == null ? RingReader.EMPTY : ring.peek();
    if (ring == null || header < 0) {
      if (outgoing != null) {
        outgoing.prepare();
      }
      return NOTHING;
    }
    peekedHeader = header;
    into.wrapAddress(ring.payload(header), RingLayout.length(header));
    return RingLayout.tag(header);
  }

  @Override
  protected void skipPeeked() {
    if (incoming != null) {
      incoming.consume(peekedHeader);
      module.arrivals++;
    }
  }

  @Override
  public String device() {
    return named == null ? "shared memory" : "shared memory between containers";
  }

  @Override
  public long rmaThreshold(Span memory) {
    return named != null
        ? Long.MAX_VALUE
        : module.singleCopy().threshold(memory, place, module.limits().rmaThreshold());
  }

  @Override
  public boolean prefersMessages(long length) {
    PeerCopies peer = copies != null ? copies : openCopies();
    return peer != null && peer.prefersMessages(length, module.arrivals);
  }

  @Override
  public long mappedAddress(RemoteKey key) {
    if (!key.isExposed() || failure() != null) {
      return 0;
    }
    PeerCopies peer = copies != null ? copies : openCopies();
    return peer == null ? 0 : peer.mappedAddress(key);
  }

  @Override
  public boolean mayMap() {
    return named == null;
  }

  @Override
  protected boolean startNative(Transfer transfer) {
    PeerCopies peer = copies != null ? copies : openCopies();
    return peer != null && peer.start(transfer);
  }

  @Override
  protected void disconnect() {
    if (copies != null) {
      copies.close();
      copies = null;
    }
    outgoing = null;
    incoming = null;
    theirMailbox = null;
    room.clear();
    message.clear();
    module.forget(this);
    if (mappings != null) {
      mappings.close();
    }
    if (named != null) {
      named.close();
    }
  }

  @Override
  public Endpoint endpoint() {
    return this;
  }

  @Override
  public int place() {
    return place;
  }

  @Override
  public SharedFile.Handle theirFile() {
    return theirFile;
  }

  @Override
  public Arena mappings() {
    if (mappings == null) {
      mappings = Arena.ofShared();
    }
    return mappings;
  }

  @Override
  public long claimRequest() {
    RingWriter ring = outgoing != null ? outgoing : openOutgoing();
    return ring == null
        ? RingWriter.FULL
        : ring.claim(HelpRequest.TAG, HelpRequest.BYTES, module.arrivals);
  }

  @Override
  public void publishRequest() {
    publish();
  }

  @Override
  public void fallBack(Transfer transfer) {
    emulate(transfer);
  }

  @Override
  public @Nullable Registration verify(
      int slot, long secret, long offset, long length, Access needed) {
    return module.registration(slot, secret, offset, length, needed);
  }

  void checkForcedMechanism() {
    PeerCopies peer = openCopies();
    try {
      if (peer != null) {
        peer.checkForcedMechanism();
      }
    } catch (RuntimeException e) {
      disconnect();
      throw e;
    }
  }

  /** Delivers a batch of messages and returns how many. */
  int receive() {
    RingReader ring = incoming;
    int count = 0;
    while (ring != null && count < MESSAGES_PER_POLL) {
      long header = ring.peek();
      if (header < 0) {
        if (header == RingReader.CORRUPT) {
          fail(Reason.PROTOCOL, "the ring holds a record that does not fit in it", null);
        }
        break;
      }
      module.arrivals++;
      try {
        int tag = RingLayout.tag(header);
        if (tag == HelpRequest.TAG) {
          help(ring.payload(header), RingLayout.length(header));
        } else {
          deliver(tag, message.wrapAddress(ring.payload(header), RingLayout.length(header)));
        }
      } finally {
        ring.consume(header);
      }
      count++;
      if (hasBatchEnded()) {
        break;
      }
    }
    if (count == 0 && outgoing != null) {
      outgoing.prepare();
    }
    return count;
  }

  void listen(Mailbox own) {
    try {
      incoming = own.readRing(place, trays, mappings());
    } catch (IOException e) {
      fail(Reason.DRIVER, "cannot map the ring from the peer: " + e.getMessage(), e);
    }
  }

  boolean isListening() {
    return incoming != null;
  }

  /** Lets the peer know that its file needs its name no longer. */
  void reportOpened() throws IOException {
    try {
      theirMailbox = module.mailboxAt(theirFile, mappings());
      theirMailbox.countOpener();
    } catch (IOException e) {
      disconnect();
      throw e;
    }
  }

  boolean hasLeft() {
    return hasClosed() || (named != null && named.isAbandoned());
  }

  private boolean hasClosed() {
    return theirMailbox != null && theirMailbox.isClosed();
  }

  /** Ends an endpoint whose peer has ended, or closed with no room to say goodbye. */
  void drainAndFail() {
    while (failure() == null && receive() > 0) {}
    if (hasClosed()) {
      fail(Reason.CLOSED, "the peer has closed its transport", null);
    } else {
      fail(Reason.PEER_LOST, "its process has ended", null);
    }
  }

  private @Nullable RingWriter openOutgoing() {
    try {
      theirMailbox = module.mailboxAt(theirFile, mappings());
      outgoing = theirMailbox.openRing(module.ownPlace(), trays, mappings());
    } catch (IOException e) {
      failToOpen(e);
    }
    return outgoing;
  }

  private void failToOpen(IOException cause) {
    try {
      theirFile.check();
      fail(
          Reason.DRIVER,
          "cannot reserve a ring ("
              + cause.getMessage()
              + "); lower btl_xpmem_ring_size, or set"
              + " btl_xpmem_backing_directory to a larger tmpfs",
          cause);
    } catch (IOException gone) {
      fail(Reason.PEER_LOST, "the peer has ended or closed its transport", gone);
    }
  }

  private void help(long request, int length) {
    PeerCopies peer = copies != null ? copies : openCopies();
    if (peer != null && failure() == null) {
      peer.help(request, length);
    }
  }

  private @Nullable PeerCopies openCopies() {
    try {
      copies = named != null ? null : new PeerCopies(module.singleCopy(), this);
    } catch (IOException e) {
      Log.debug(this + ": no single copy: " + e); // if the peer has gone, the rings will say so
    }
    return copies;
  }
}
