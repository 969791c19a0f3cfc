package org.jbtl.btl;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Carries put, get and atomics in messages, for modules and peers that lack the native form. A
 * module makes it on first use. {@link RmaWire} describes the messages.
 */
final class RmaProtocols {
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

  private final BtlModule module;
  private final List<RmaChannel> channels = new ArrayList<>();
  private final ArrayDeque<RmaChannel> busy = new ArrayDeque<>();

  RmaProtocols(BtlModule module, CommonParameters common) {
    Parameters values = module.job().parameters();
    Limits limits = module.limits();
    this.module = module;
    // Whole elements of any array, which are copied fastest.
    pieceLength = (limits.pipelineFragment() - RmaWire.HEADER) & -Long.BYTES;
    eagerLimit = values.get(common.rmaEagerLimit);
    shortReadLimit = Math.min(eagerLimit, Math.min(pieceLength, limits.inline() - RmaWire.HEADER));
    writeByReadThreshold =
        module.has(Capability.GET) ? values.get(common.rmaWriteByRead) : Long.MAX_VALUE;
    window = values.get(common.rmaWindow);
    maxPending = values.get(common.rmaMaxPending);
    inPlaceThreshold =
        module.has(Capability.SEND_IN_PLACE)
            ? Math.min(IN_PLACE_THRESHOLD, pieceLength)
            : Integer.MAX_VALUE;
    for (int tag = RmaWire.FIRST_TAG; tag <= RmaWire.LAST_TAG; tag++) {
      boolean isData = tag == RmaWire.WRITE_DATA || tag == RmaWire.READ_DATA;
      module.setHandler(tag, isData ? new DataHandler(tag) : new Handler(tag));
    }
  }

  RmaChannel open(Endpoint endpoint) {
    RmaChannel channel = new RmaChannel(this, endpoint);
    channels.add(channel);
    return channel;
  }

  void close(RmaChannel channel) {
    channels.remove(channel);
    channel.close();
  }

  void recall(Registration revoked) {
    for (int i = 0; i < channels.size(); i++) {
      channels.get(i).recall(revoked);
    }
  }

  void schedule(RmaChannel channel) {
    busy.addLast(channel);
    module.scheduleChores();
  }

  boolean isBusy() {
    return !busy.isEmpty();
  }

  /** Gives each channel that has something to send a turn, and returns the messages sent. */
  int pump() {
    long sent = 0;
    for (int i = busy.size(); i > 0; i--) {
      RmaChannel channel = busy.getFirst();
      Counters counters = channel.endpoint.counters();
      long before = counters.messagesSent;
      if (channel.pump()) {
        busy.addLast(channel);
      }
      busy.removeFirst();
      sent += counters.messagesSent - before;
    }
    return (int) sent;
  }

  private static class Handler implements MessageHandler {
    final int tag;

    Handler(int tag) {
      this.tag = tag;
    }

    @Override
    public final void onMessage(Endpoint from, Span message) {
      from.rma().onMessage(tag, message);
    }
  }

  private static final class DataHandler extends Handler implements PlacingHandler {
    DataHandler(int tag) {
      super(tag);
    }

    @Override
    public int headerLength() {
      return RmaWire.HEADER;
    }

    @Override
    public @Nullable Span place(Endpoint from, Span header, int bodyLength) {
      return from.rma().place(tag, header, bodyLength);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      from.rma().onPlaced();
    }
  }
}
