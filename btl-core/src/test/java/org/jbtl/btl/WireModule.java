package org.jbtl.btl;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Set;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** One end of a link whose messages a test can hold back, look at and change, on one thread. */
final class WireModule extends BtlModule {
  static final CommonParameters COMMON =
      new CommonParameters("wire", new Limits(256, 256, 0, 1024, 512, 1024, 1 << 20, 1, 1, 1));

  record Message(int tag, Span bytes) {}

  final ArrayDeque<Message> inbox = new ArrayDeque<>();
  final Link link;
  WireModule other = this;

  /** How many messages the other end's inbox takes. */
  int room = 16;

  boolean released;

  private WireModule(Job job, Set<Capability> capabilities) {
    super(job, COMMON, COMMON.limits(job.parameters()), capabilities);
    try {
      link = (Link) addPeer(job.self(), new byte[0]);
    } catch (UnavailableException e) {
      throw new AssertionError(e);
    }
  }

  /** Takes parameters as names, without the prefix, and values. */
  static Job jobWith(String... settings) {
    Parameters values = Parameters.defaults();
    for (int i = 0; i < settings.length; i += 2) {
      values = values.with("btl_wire_" + settings[i], settings[i + 1]);
    }
    return Job.join(Ranks.alone(), values);
  }

  static WireModule pair(Job job, Capability... capabilities) {
    WireModule first = new WireModule(job, Set.of(capabilities));
    first.other = new WireModule(job, Set.of(capabilities));
    first.other.other = first;
    return first;
  }

  static Span direct(long size) {
    return Span.of(Arena.ofAuto().allocate(size, Long.BYTES));
  }

  /** Runs both ends until neither has anything to do. */
  void settle() {
    for (int idle = 0, rounds = 0; idle < 3; rounds++) {
      idle = progress() + other.progress() == 0 ? idle + 1 : 0;
      if (rounds > 100_000) {
        throw new AssertionError("the two ends never come to rest");
      }
    }
  }

  /** Closes both ends without waiting for goodbyes; a leak throws. */
  void closeBoth() {
    removePeer(link);
    other.removePeer(other.link);
    close();
    other.close();
  }

  @Override
  public byte[] address() {
    return new byte[0];
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) {
    return new Link(peer);
  }

  @Override
  protected int poll() {
    Message message = inbox.poll();
    if (message != null && link.failure() == null) {
      link.receive(message);
    }
    return message == null ? 0 : 1;
  }

  @Override
  protected void expose(Registration registration) {
    if (has(Capability.GET) && registration.memory().isNative()) {
      registration.expose(0, 0, 1, null);
    }
  }

  @Override
  protected void release() {
    released = true;
  }

  final class Link extends Endpoint {
    private final Pieces pieces = new Pieces();
    private Message claimed;

    Link(Peer peer) {
      super(WireModule.this, peer);
    }

    @Override
    protected Span tryClaim(int tag, int length) {
      claimed = new Message(tag, direct(length));
      return other.inbox.size() < room ? claimed.bytes : null;
    }

    @Override
    protected void publish() {
      other.inbox.add(claimed);
    }

    @Override
    protected boolean startNative(Transfer get) {
      if (get.kind() != Transfer.Kind.GET || !has(Capability.GET)) {
        return false;
      }
      for (pieces.start(get); pieces.next(Long.MAX_VALUE); ) {
        RemoteKey key = pieces.key();
        long at = pieces.remoteOffset();
        Registration source =
            other.verify(key.slot(), key.secret(), at, pieces.length(), get.kind().access());
        if (source == null) {
          get.complete(error(BtlException.Reason.ACCESS, "refused", null));
          return true;
        }
        Span.copy(source.memory(), at, pieces.local(), pieces.localOffset(), pieces.length());
      }
      get.complete(null);
      return true;
    }

    void receive(Message message) {
      PlacingHandler handler = has(Capability.SEND_IN_PLACE) ? placingHandler(message.tag) : null;
      int length = handler == null ? -1 : (int) message.bytes.size() - handler.headerLength();
      Span header = length < 0 ? null : new Span().wrap(message.bytes, 0, handler.headerLength());
      Span place = header == null ? null : handler.place(this, header, length);
      if (place == null) {
        deliver(message.tag, message.bytes);
      } else {
        Span.copy(message.bytes, header.size(), place, 0, length);
        handler.onPlaced(this, header, length);
      }
    }
  }
}
