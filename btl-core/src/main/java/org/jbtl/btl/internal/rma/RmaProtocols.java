package org.jbtl.btl.internal.rma;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Limits;
import org.jbtl.btl.MessageHandler;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Carries put, get and atomics in messages, for modules and peers that lack the native form. A
 * module makes it on first use. {@link RmaWire} describes the messages.
 */
public final class RmaProtocols {
  /** Below this, copying a piece costs less than keeping track of a fragment. */
  private static final int IN_PLACE_THRESHOLD = 4096;

  final long eagerLimit;
  final long shortReadLimit;
  final long writeByReadThreshold;
  final long window;
  final int maxPending;
  final int pieceLength;
  final int inPlaceThreshold;

  /** Scratch for reading keys out of messages. */
  final RemoteKey key = new RemoteKey();

  final RmaHost host;
  private final List<RmaChannel> channels = new ArrayList<>();
  private final ArrayDeque<RmaChannel> busy = new ArrayDeque<>();

  @SuppressWarnings("this-escape") // the handlers only keep the reference
  public RmaProtocols(BtlModule module, RmaHost host, RmaLimits chosen) {
    Limits limits = module.limits();
    this.host = host;
    // Whole elements of any array, which are copied fastest.
    pieceLength = (limits.pipelineFragment() - RmaWire.HEADER) & -Long.BYTES;
    eagerLimit = chosen.eager();
    shortReadLimit = Math.min(eagerLimit, Math.min(pieceLength, limits.inline() - RmaWire.HEADER));
    writeByReadThreshold = module.has(Capability.GET) ? chosen.writeByRead() : Long.MAX_VALUE;
    window = chosen.window();
    maxPending = chosen.maxPending();
    inPlaceThreshold =
        module.has(Capability.SEND_IN_PLACE)
            ? Math.min(IN_PLACE_THRESHOLD, pieceLength)
            : Integer.MAX_VALUE;
    for (int tag = RmaWire.FIRST_TAG; tag <= RmaWire.LAST_TAG; tag++) {
      boolean isData = tag == RmaWire.WRITE_DATA || tag == RmaWire.READ_DATA;
      host.setHandler(tag, isData ? new DataHandler(tag) : new Handler(tag));
    }
  }

  public RmaChannel open(Endpoint endpoint) {
    RmaChannel channel = new RmaChannel(this, endpoint);
    channels.add(channel);
    return channel;
  }

  public void close(RmaChannel channel) {
    channels.remove(channel);
    channel.close();
  }

  public void recall(Registration revoked) {
    for (int i = 0; i < channels.size(); i++) {
      channels.get(i).recall(revoked);
    }
  }

  void schedule(RmaChannel channel) {
    busy.addLast(channel);
    host.scheduleWork();
  }

  public boolean isBusy() {
    return !busy.isEmpty();
  }

  /** Gives each channel that has something to send a turn, and returns the messages sent. */
  public int pump() {
    long sent = 0;
    for (int i = busy.size(); i > 0; i--) {
      RmaChannel channel = busy.getFirst();

      long before = host.messagesSent(channel.endpoint);
      if (channel.pump()) {
        busy.addLast(channel);
      }
      busy.removeFirst();
      sent += host.messagesSent(channel.endpoint) - before;
    }
    return (int) sent;
  }

  private class Handler implements MessageHandler {
    final int tag;

    Handler(int tag) {
      this.tag = tag;
    }

    @Override
    public final void onMessage(Endpoint from, Span message) {
      host.channelOf(from).onMessage(tag, message);
    }
  }

  private final class DataHandler extends Handler implements PlacingHandler {
    DataHandler(int tag) {
      super(tag);
    }

    @Override
    public int headerLength() {
      return RmaWire.HEADER;
    }

    @Override
    public @Nullable Span place(Endpoint from, Span header, int bodyLength) {
      return host.channelOf(from).place(tag, header, bodyLength);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      host.channelOf(from).onPlaced();
    }
  }
}
