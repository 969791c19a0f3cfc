package org.jbtl.btl.testkit;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.btl.testkit.QueueComponent.Mode;
import org.jbtl.mpool.Span;

final class QueueModule extends BtlModule {
  private static final int SLOTS = 16;
  private static final Map<Long, QueueModule> OPEN = new ConcurrentHashMap<>();

  private static final class Ring {
    final Span memory;
    final int[] tags = new int[SLOTS];
    final int[] lengths = new int[SLOTS];
    volatile int written;
    volatile int read;

    Ring(int slotLength) {
      memory = Span.of(Arena.ofAuto().allocate((long) SLOTS * slotLength));
    }

    Span slot(int count, Span view) {
      return view.wrap(memory, count % SLOTS * (memory.size() / SLOTS), lengths[count % SLOTS]);
    }
  }

  private final Mode mode;
  private final List<Ring> inbound = new ArrayList<>();
  private final List<Link> links = new ArrayList<>();

  QueueModule(Job job, CommonParameters common, Mode mode) {
    super(job, common, common.limits(job.parameters()), capabilities(mode));
    this.mode = mode;
    job.peers().forEach(peer -> inbound.add(new Ring(limits().maxSend())));
    OPEN.put(job.id() + job.self().rank(), this);
  }

  private static Set<Capability> capabilities(Mode mode) {
    return switch (mode) {
      case MESSAGES, CORRUPTING, LITTERING -> Set.of();
      case STREAM -> Set.of(Capability.SEND_IN_PLACE);
      case GET, UNREGISTERED, HANDBACK -> Set.of(Capability.GET);
    };
  }

  @Override
  public byte[] address() {
    return new byte[0];
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) {
    links.add(new Link(peer, OPEN.get(job().id() + peer.rank())));
    return links.getLast();
  }

  @Override
  protected int poll() {
    int work = 0;
    for (int i = 0; i < links.size(); i++) {
      work += links.get(i).poll();
    }
    return work;
  }

  @Override
  protected void expose(Registration registration) {
    if (has(Capability.GET) && mode != Mode.UNREGISTERED && registration.memory().isNative()) {
      registration.expose(0, 0, 1, null);
    }
  }

  @Override
  protected void release() {
    OPEN.remove(job().id() + job().self().rank());
  }

  private final class Link extends Endpoint {
    private final QueueModule other;
    private final Ring in;
    private final Ring out;
    private Span room = new Span();
    private final Span message = new Span();
    private final Span header = new Span();
    private final Span place = new Span();
    private final Pieces pieces = new Pieces();
    private final ArrayDeque<Transfer> gets = new ArrayDeque<>();
    private Fragment sending;
    private PlacingHandler placing;

    Link(Peer peer, QueueModule other) {
      super(QueueModule.this, peer);
      this.other = other;
      in = inbound.get(peer.rank());
      out = other.inbound.get(job().self().rank());
    }

    @Override
    public long rmaThreshold(Span memory) {
      return mode == Mode.GET ? super.rmaThreshold(memory) : Long.MAX_VALUE;
    }

    @Override
    protected Span tryClaim(int tag, int length) {
      if (sending != null || out.written - out.read == SLOTS) {
        return null;
      }
      out.tags[out.written % SLOTS] = tag;
      out.lengths[out.written % SLOTS] = length;
      room = mode == Mode.LITTERING ? new Span() : room;
      return out.slot(out.written, room);
    }

    @Override
    protected void publish() {
      if (mode == Mode.CORRUPTING && room.size() == limits().maxSend()) {
        room.putByte(room.size() - 1, (byte) ~room.getByte(room.size() - 1));
      }
      int next = out.written + 1;
      out.written = next;
    }

    @Override
    protected boolean transmit(Fragment fragment) {
      if (mode != Mode.STREAM) {
        return super.transmit(fragment);
      }
      if (tryClaim(fragment.tag(), fragment.length()) == null) {
        return false;
      }
      sending = fragment;
      return true;
    }

    @Override
    protected boolean startNative(Transfer transfer) {
      return transfer.kind() == Transfer.Kind.GET && gets.add(transfer);
    }

    @Override
    protected void divertPlacement(Span scratch) {
      place.wrap(scratch);
    }

    @Override
    protected void disconnect() {
      links.remove(this);
    }

    int poll() {
      int work = 0;
      if (sending != null) {
        Fragment fragment = sending;
        sending = null;
        super.transmit(fragment);
      }
      for (; !gets.isEmpty(); work++) {
        if (mode == Mode.HANDBACK) {
          emulate(gets.remove());
        } else {
          fetch(gets.remove());
        }
      }
      for (int i = 0; i < SLOTS && in.read != in.written && failure() == null; i++) {
        work++;
        if (placing == null && beginPlacing()) {
          break;
        }
        consume();
      }
      return work;
    }

    private boolean beginPlacing() {
      PlacingHandler handler = placingHandler(in.tags[in.read % SLOTS]);
      in.slot(in.read, message);
      if (mode != Mode.STREAM || handler == null || message.size() <= handler.headerLength()) {
        return false;
      }
      header.wrap(message, 0, handler.headerLength());
      Span body = handler.place(this, header, (int) (message.size() - header.size()));
      if (body != null) {
        place.wrap(body);
        placing = handler;
      }
      return body != null;
    }

    private void consume() {
      PlacingHandler handler = placing;
      placing = null;
      try {
        if (handler == null) {
          deliver(in.tags[in.read % SLOTS], in.slot(in.read, message));
        } else {
          Span.copy(message, header.size(), place, 0, place.size());
          countReceived(message.size());
          handler.onPlaced(this, header, (int) place.size());
        }
      } finally {
        int next = in.read + 1;
        in.read = next;
      }
    }

    /** The suite's barriers order this with the other thread's registrations. */
    private void fetch(Transfer get) {
      for (int i = 0; i < get.remoteCount(); i++) {
        if (source(get, i) == null) {
          get.complete(error(Reason.ACCESS, "the key was refused", null));
          return;
        }
      }
      for (pieces.start(get); pieces.next(limits().maxRma()); ) {
        Span source = source(get, pieces.remoteIndex()).memory();
        Span.copy(
            source, pieces.remoteOffset(), pieces.local(), pieces.localOffset(), pieces.length());
      }
      get.complete(null);
    }

    private Registration source(Transfer get, int index) {
      RemoteKey key = get.key(index);
      return other.verify(
          key.slot(),
          key.secret(),
          get.remoteOffset(index),
          get.remoteLength(index),
          get.kind().access());
    }
  }
}
