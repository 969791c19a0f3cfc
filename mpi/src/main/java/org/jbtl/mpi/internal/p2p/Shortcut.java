package org.jbtl.mpi.internal.p2p;

import static org.jbtl.mpi.internal.Operation.ANY_TAG;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.BufferViews;
import org.jbtl.mpool.internal.BufferViews.View;
import org.jbtl.mpool.internal.HeapArrays;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * A channel's way for the commonest messages: short, without gaps, and for a named peer. Data moves
 * straight between the program's memory and the transport's, with no operation and no queue.
 *
 * <p>It raises no errors. Whatever it cannot do, or finds wrong, it declines with nothing changed,
 * and the caller goes the general way.
 */
public final class Shortcut {
  /** Stands for a length, when the message is left to the general way. */
  public static final int DECLINED = -1;

  private final Engine engine;
  private final Messenger messenger;
  private final long context;
  private final int rank;
  private final int[] processes;
  private int lastTag;

  Shortcut(Engine engine, long context, int rank, int[] processes) {
    this.engine = engine;
    this.messenger = engine.messenger();
    this.context = context;
    this.rank = rank;
    this.processes = processes;
  }

  /** Sends from a direct buffer or an array, and returns whether it did. */
  public boolean send(
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag,
      boolean deferrable) {
    long bytes = type.shortRun(count);
    if ((bytes | tag) < 0 || !isRank(destination) || buffer == null) {
      return false;
    }
    Link link = link(destination);
    if (buffer instanceof Buffer nio) {
      View view = viewOf(nio, bytes, false);
      long room = view == null ? 0 : link.tryClaimWhole(context, rank, tag, bytes);
      if (view == null || room == 0) {
        return false;
      }
      Raw.copy(view.address(), room, bytes);
      Reference.reachabilityFence(buffer);
    } else {
      int shift = HeapArrays.shiftOf(buffer);
      long room = holds(buffer, shift, bytes) ? link.tryClaimWhole(context, rank, tag, bytes) : 0;
      if (room == 0) {
        return false;
      }
      HeapArrays.read(buffer, 0, (int) bytes >>> shift, room);
    }
    link.commitWhole(bytes, deferrable);
    return true;
  }

  /** Waits for a message and returns its length, or {@link #DECLINED}; see {@link #lastTag}. */
  public int receive(@Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    long capacity = type.shortRun(count);
    if (capacity < 0 || tag < ANY_TAG || !isRank(source) || buffer == null) {
      return DECLINED;
    }
    Link link = link(source);
    if (capacity > link.wholeLimit) {
      return DECLINED; // a long message is likely, and is quicker if its receive is posted
    }
    int length;
    if (buffer instanceof Buffer nio) {
      View view = viewOf(nio, capacity, true);
      length = view == null ? DECLINED : await(link, source, tag, capacity);
      if (view == null || length == DECLINED || !view.scope().isAlive()) {
        return DECLINED;
      }
      Raw.copy(dataOf(link), view.address(), length);
      Reference.reachabilityFence(buffer);
    } else {
      int shift = HeapArrays.shiftOf(buffer);
      length = holds(buffer, shift, capacity) ? await(link, source, tag, capacity) : DECLINED;
      if (length == DECLINED || !isWholeElements(length, shift)) {
        return DECLINED;
      }
      HeapArrays.write(buffer, 0, length >>> shift, dataOf(link));
    }
    take(link, length);
    return length;
  }

  /** Returns the tag of the message that {@link #receive} has just taken. */
  public int lastTag() {
    return lastTag;
  }

  /** Sends a message of one byte that means nothing, and returns whether it did. */
  public boolean sendToken(int destination, int tag) {
    Link link = link(destination);
    if (link.tryClaimWhole(context, rank, tag, 1) == 0) {
      return false;
    }
    link.commitWhole(1, false);
    return true;
  }

  /** Waits for a message of one byte and drops it; returns whether it did. */
  public boolean receiveToken(int source, int tag) {
    Link link = link(source);
    if (await(link, source, tag, 1) != 1) {
      return false;
    }
    take(link, 1);
    return true;
  }

  /** Waits for a message of exactly {@code bytes} and shows it to a sink; returns whether it did. */
  public boolean receive(Sink sink, long bytes, int source, int tag) {
    Link link = link(source);
    if (bytes > link.wholeLimit || await(link, source, tag, bytes) != bytes) {
      return false;
    }
    Span message = link.endpoint.peeked();
    try {
      sink.consume(0, message, Wire.WHOLE_BYTES, bytes);
    } finally {
      take(link, bytes);
    }
    return true;
  }

  /** Returns the length of the data in the peer's next message, if that is the one wanted. */
  private int await(Link link, int source, int tag, long capacity) {
    engine.sendDeferred();
    if (!link.canPeek || !messenger.isQuiet() || engine.awaitPeek(link.endpoint) != Wire.WHOLE) {
      return DECLINED;
    }
    Span message = link.endpoint.peeked();
    long length = message.size() - Wire.WHOLE_BYTES;
    if (length < 0 || length > capacity) {
      return DECLINED;
    }
    long pair = Raw.getLong(message.address() + Wire.SOURCE);
    lastTag = Wire.tag(pair);
    return Raw.getLong(message.address() + Wire.CONTEXT) == context
            && Wire.source(pair) == source
            && (lastTag == tag || tag == ANY_TAG)
            && lastTag >= 0
        ? (int) length
        : DECLINED;
  }

  private static long dataOf(Link link) {
    return link.endpoint.peeked().address() + Wire.WHOLE_BYTES;
  }

  private void take(Link link, long length) {
    link.endpoint.take();
    link.consumed(length);
    engine.progressNowAndThen();
  }

  private boolean isRank(int peer) {
    return peer >= 0 && peer < processes.length;
  }

  private Link link(int peer) {
    return messenger.link(processes[peer]);
  }

  private static @Nullable View viewOf(Buffer buffer, long bytes, boolean writable) {
    if (!buffer.isDirect()) {
      return null;
    }
    View view = BufferViews.of(buffer);
    return view.offers(bytes, writable) ? view : null;
  }

  private static boolean holds(Object array, int shift, long bytes) {
    return shift >= 0 && isWholeElements(bytes, shift) && bytes >>> shift <= Array.getLength(array);
  }

  private static boolean isWholeElements(long bytes, int shift) {
    return (bytes & ((1 << shift) - 1)) == 0;
  }
}
