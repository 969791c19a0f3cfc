package org.jbtl.engine.internal.p2p;

import static org.jbtl.engine.internal.Operation.ANY_SOURCE;
import static org.jbtl.engine.internal.Operation.ANY_TAG;
import static org.jbtl.engine.internal.Operation.PROC_NULL;

import java.lang.foreign.Arena;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.SendMode;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of sends, receives and probes, and starts them. Offsets count bytes. */
public final class PointToPoint {
  private PointToPoint() {}

  /**
   * Starts a send. Short data goes straight into the transport, and gives {@link
   * Operation#COMPLETED}. Takes the lock itself.
   */
  public static Operation send(
      Channel on,
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    Worker worker = on.worker();
    worker.enter();
    try {
      Lane lane = on.knownLane(destination);
      long bytes = type.shortRun(count);
      // Looked up first: the peer polls the claimed line, so its stores should follow closely.
      long flat =
          lane == null || tag < 0 || mode == SendMode.SYNCHRONOUS || bytes > lane.inlineLimit
              ? FlatMemory.NONE
              : FlatMemory.locate(buffer, offset, bytes, false);
      long room =
          lane == null || flat == FlatMemory.NONE
              ? 0
              : lane.tryClaimInline(on.context, on.rank, tag, bytes);
      if (lane == null || room == 0) {
        return sendOtherwise(on, mode, buffer, offset, count, type, destination, tag);
      }
      FlatMemory.read(buffer, flat, room, (int) bytes);
      lane.commitInline(bytes, mode == SendMode.NONBLOCKING);
      return Operation.COMPLETED;
    } finally {
      worker.leave();
    }
  }

  /**
   * Returns the mode for a standard send whose memory the receive that follows it may overwrite.
   */
  public static SendMode modeBeforeReceive(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      @Nullable Object receiveBuffer,
      long receiveOffset,
      long receiveCount,
      TypeMap receiveType) {
    if (on.hasRank(destination)
        && type.shortLength(count) <= on.lane(destination).inlineLimit(type.isDense())) {
      return SendMode.FROM_COPY;
    }
    Convertor outgoing = on.scratch();
    Convertor incoming = on.layer.secondScratch;
    try {
      type.bind(outgoing, buffer, offset, count, false);
      receiveType.bind(incoming, receiveBuffer, receiveOffset, receiveCount, true);
      return incoming.memory().overlaps(outgoing.memory()) ? SendMode.FROM_COPY : SendMode.STANDARD;
    } finally {
      outgoing.clear();
      incoming.clear();
    }
  }

  /**
   * The first step of a blocking receive: takes a short message where the transport holds it, if
   * that is the next one. Takes the lock itself.
   *
   * @return what {@link #tagOf} and {@link #lengthOf} read, or {@link Channel#NOT_NEXT} with
   *     nothing changed
   */
  public static long receiveNext(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag) {
    Worker worker = on.worker();
    worker.enter();
    try {
      if (tag < ANY_TAG || !on.hasRank(source)) {
        return Channel.NOT_NEXT;
      }
      Lane lane = on.lane(source);
      long capacity = type.shortRun(count);
      long flat =
          capacity > lane.inlineLimit
              ? FlatMemory.NONE
              : FlatMemory.locate(buffer, offset, capacity, true);
      int length =
          flat == FlatMemory.NONE ? Channel.NOT_NEXT : on.awaitNext(lane, source, tag, 0, capacity);
      if (flat == FlatMemory.NONE
          || length == Channel.NOT_NEXT
          || !FlatMemory.write(buffer, flat, on.nextData(), length)) {
        return Channel.NOT_NEXT;
      }
      long taken = (long) on.nextTag() << Integer.SIZE | length;
      on.takeNext(lane, source, length);
      return taken;
    } finally {
      worker.leave();
    }
  }

  public static int tagOf(long taken) {
    return (int) (taken >>> Integer.SIZE);
  }

  public static int lengthOf(long taken) {
    return (int) taken;
  }

  /** Posts a receive. Flat memory needs no convertor unless its message is long. */
  public static Operation receive(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag) {
    long capacity = type.shortRun(count);
    long flat =
        tag >= ANY_TAG && (on.hasRank(source) || source == ANY_SOURCE)
            ? FlatMemory.locate(buffer, offset, capacity, true)
            : FlatMemory.NONE;
    if (flat == FlatMemory.NONE) {
      return match(on, buffer, offset, count, type, source, tag);
    }
    Receive receive = on.lineUp();
    if (receive == null) {
      return post(on, buffer, flat, capacity, source, tag);
    }
    receive.beginFlat(on, buffer, flat, capacity, source, tag);
    return receive;
  }

  private static Operation post(
      Channel on, @Nullable Object buffer, long flat, long capacity, int source, int tag) {
    Receive receive = on.newReceive();
    receive.beginFlat(on, buffer, flat, capacity, source, tag);
    on.post(receive, source, tag);
    return receive;
  }

  /**
   * Returns the rank whose message a blocking call should look at first, which may be {@code
   * source} itself. Takes the lock itself.
   */
  public static int likelySource(Channel on, int source, int tag) {
    if (source != ANY_SOURCE || tag < ANY_TAG) {
      return source;
    }
    int found = on.awaitAnySource();
    return found == Channel.NOT_NEXT ? source : found;
  }

  /** The first step of a probe; see {@link Channel#peekEnvelope}. */
  public static long probeNext(Channel on, int source, int tag, boolean wait) {
    return tag >= ANY_TAG && on.hasRank(source)
        ? on.peekEnvelope(source, tag, wait)
        : Channel.NOT_NEXT;
  }

  /** Starts the receive of a message that a probe has taken. */
  public static Operation receive(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      UnexpectedMessage taken) {
    Receive receive = on.newReceive();
    type.bind(receive.data(), buffer, offset, count, true);
    on.start(receive, taken);
    return receive;
  }

  /**
   * See {@link Channel#probe}. One that does not wait still reads on as long as messages keep
   * coming.
   */
  public static @Nullable UnexpectedMessage probe(
      Channel on, int source, int tag, boolean wait, boolean take) {
    checkSource(on, source, tag);
    if (wait) {
      return on.awaitMessage(source, tag, take);
    }
    UnexpectedMessage found = on.probe(source, tag, take);
    for (long seen = -1;
        found == null && seen != on.layer.unexpected.arrivals();
        found = on.probe(source, tag, take)) {
      seen = on.layer.unexpected.arrivals();
      on.worker().poll();
    }
    return found;
  }

  public static void checkSend(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    if (tag < 0) {
      throw badTag(tag);
    }
    if (!on.hasRank(destination) && destination != PROC_NULL) {
      throw on.refusalOf(destination);
    }
    type.bind(on.scratch(), buffer, offset, count, false).clear();
  }

  public static void checkReceive(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag) {
    checkSource(on, source, tag);
    if (FlatMemory.locate(buffer, offset, type.shortRun(count), true) == FlatMemory.NONE) {
      type.bind(on.scratch(), buffer, offset, count, true).clear();
    }
  }

  private static Operation sendOtherwise(
      Channel on,
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    if (tag < 0 || !on.hasRank(destination)) {
      checkSend(on, buffer, offset, count, type, destination, tag);
      return Operation.COMPLETED;
    }
    if (mode == SendMode.SYNCHRONOUS) {
      return sendSynchronously(on, buffer, offset, count, type, destination, tag);
    }
    Lane lane = on.lane(destination);
    long bytes = type.shortLength(count);
    long room =
        bytes <= lane.inlineLimit(type.isDense())
            ? lane.tryClaimInline(on.context, on.rank, tag, bytes)
            : 0;
    if (room == 0) {
      return queue(on, mode, buffer, offset, count, type, destination, tag);
    }
    pack(on, lane, buffer, offset, count, type, room);
    lane.commitInline(bytes, mode == SendMode.NONBLOCKING);
    return Operation.COMPLETED;
  }

  private static Operation sendSynchronously(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    Lane lane = on.lane(destination);
    long bytes = type.shortRun(count);
    long flat = FlatMemory.locate(buffer, offset, bytes, false);
    long room = flat == FlatMemory.NONE ? 0 : lane.tryClaimSync(on.context, on.rank, tag, bytes);
    if (flat == FlatMemory.NONE || room == 0) {
      return queue(on, SendMode.SYNCHRONOUS, buffer, offset, count, type, destination, tag);
    }
    Send send = on.newSend();
    long id = send.startSync(on, lane, destination, tag, bytes);
    FlatMemory.read(buffer, flat, room, (int) bytes);
    lane.commitSync(room, bytes, id);
    return send;
  }

  /** Fills a claim from memory that is not flat. */
  private static void pack(
      Channel on,
      Lane lane,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      long room) {
    Convertor data = on.scratch();
    try {
      long bytes = type.bind(data, buffer, offset, count, false).size();
      data.pack(on.layer.claimed.wrapAddress(room, bytes), 0, bytes);
    } catch (RuntimeException e) {
      lane.endpoint.abandon();
      throw e;
    } finally {
      data.clear();
    }
  }

  private static Operation queue(
      Channel on,
      SendMode mode,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int destination,
      int tag) {
    if (mode == SendMode.BUFFERED) {
      on.worker()
          .family()
          .sendBuffer()
          .send(on, type.bind(new Convertor(), buffer, offset, count, false), destination, tag);
      return Operation.COMPLETED;
    }
    Send send = on.newSend();
    Convertor data = type.bind(send.data(), buffer, offset, count, false);
    if (mode == SendMode.FROM_COPY) {
      long size = data.size();
      Span copy = Span.of(size < 1 << 30 ? new byte[(int) size] : Arena.ofAuto().allocate(size));
      data.pack(copy, 0, size);
      data.prepare(copy);
    }
    on.start(send, destination, tag, mode == SendMode.SYNCHRONOUS);
    return send;
  }

  private static Operation match(
      Channel on,
      @Nullable Object buffer,
      long offset,
      long count,
      TypeMap type,
      int source,
      int tag) {
    if (source == PROC_NULL) {
      checkReceive(on, buffer, offset, count, type, source, tag);
      return Operation.FROM_NOBODY;
    }
    checkSource(on, source, tag);
    Receive receive = on.newReceive();
    type.bind(receive.data(), buffer, offset, count, true);
    on.start(receive, source, tag);
    return receive;
  }

  private static void checkSource(Channel on, int source, int tag) {
    if (tag < 0 && tag != ANY_TAG) {
      throw badTag(tag);
    }
    if (!on.hasRank(source) && source != ANY_SOURCE && source != PROC_NULL) {
      throw on.refusalOf(source);
    }
  }

  private static MpiError badTag(int tag) {
    return ErrorClass.TAG.error("tag " + tag + " is not from 0 to " + Integer.MAX_VALUE);
  }
}
