package org.jbtl.btl.xpmem.internal;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.btl.xpmem.internal.ring.Mailbox;
import org.jbtl.btl.xpmem.internal.ring.RingLayout;
import org.jbtl.btl.xpmem.internal.ring.RingReader;
import org.jbtl.btl.xpmem.internal.ring.RingWriter;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The rings to and from one peer, each mapped when its first message is sent. */
final class XpmemEndpoint extends Endpoint {
  private static final int MESSAGES_PER_POLL = 32;

  private final XpmemModule module;
  private final SharedFile.Handle theirFile;
  private final Span room = new Span();
  private final Span message = new Span();
  private @Nullable Arena mappings;
  private @Nullable Mailbox theirMailbox;
  private @Nullable RingWriter outgoing;
  private @Nullable RingReader incoming;

  XpmemEndpoint(XpmemModule module, Peer peer, SharedFile.Handle theirFile) {
    super(module, peer);
    this.module = module;
    this.theirFile = theirFile;
  }

  @Override
  protected @Nullable Span tryClaim(int tag, int length) {
    RingWriter ring = outgoing != null ? outgoing : openOutgoing();
    long address = ring == null ? RingWriter.FULL : ring.claim(tag, length);
    return address == RingWriter.FULL ? null : room.wrapAddress(address, length);
  }

  @Override
  protected void publish() {
    if (outgoing != null) {
      outgoing.publish();
    }
  }

  @Override
  protected void disconnect() {
    outgoing = null;
    incoming = null;
    theirMailbox = null;
    room.clear();
    message.clear();
    module.forget(this);
    if (mappings != null) {
      mappings.close();
    }
  }

  /** Delivers a batch of messages and returns how many. */
  int receive() {
    RingReader ring = incoming;
    int count = 0;
    for (; ring != null && count < MESSAGES_PER_POLL; count++) {
      long header = ring.peek();
      if (header < 0) {
        if (header == RingReader.CORRUPT) {
          fail(Reason.PROTOCOL, "the ring holds a record that does not fit in it", null);
        }
        break;
      }
      try {
        deliver(
            RingLayout.tag(header), message.wrapAddress(ring.payload(), RingLayout.length(header)));
      } finally {
        ring.consume(header);
      }
    }
    return count;
  }

  void listen(Mailbox own, int place) {
    try {
      incoming = own.readRing(place, mappings());
    } catch (IOException e) {
      fail(Reason.DRIVER, "cannot map the ring from the peer: " + e.getMessage(), e);
    }
  }

  boolean isListening() {
    return incoming != null;
  }

  boolean hasClosed() {
    return theirMailbox != null && theirMailbox.isClosed();
  }

  /** Ends an endpoint whose peer closed with no room to say goodbye. */
  void drainAndFail() {
    while (failure() == null && receive() > 0) {}
    fail(Reason.CLOSED, "the peer has closed its transport", null);
  }

  private @Nullable RingWriter openOutgoing() {
    try {
      theirMailbox = module.mailboxAt(theirFile, mappings());
      outgoing = theirMailbox.openRing(module.ownPlace(), mappings());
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

  private Arena mappings() {
    if (mappings == null) {
      mappings = Arena.ofShared();
    }
    return mappings;
  }
}
