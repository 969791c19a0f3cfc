package org.jbtl.mpi.internal.p2p;

import static org.jbtl.mpi.internal.Operation.ANY_TAG;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * A channel's way for the commonest messages: short, without gaps, and for a named peer. Data moves
 * straight between the program's memory and the transport's. Only {@link #post} makes an operation.
 *
 * <p>It raises no errors. Whatever it cannot do, or finds wrong, it declines with nothing changed,
 * and the caller goes the general way.
 */
public final class Shortcut {
  /** Stands for a length, when the message is left to the general way. */
  public static final int DECLINED = -1;

  private final Channel channel;
  private final Engine engine;
  private final Messenger messenger;
  private final long context;
  private final int rank;
  private final int[] processes;
  private int lastTag;
  private long lastWord;

  Shortcut(Channel channel, Engine engine, long context, int rank, int[] processes) {
    this.channel = channel;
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
    if ((bytes | tag) < 0 || !isRank(destination)) {
      return false;
    }
    Link link = link(destination);
    Object handle = bytes > link.wholeLimit ? null : FlatMemory.handleOf(buffer, bytes, false);
    long room = handle == null ? 0 : link.tryClaimWhole(context, rank, tag, bytes);
    if (handle == null || room == 0) {
      return false;
    }
    FlatMemory.read(handle, room, (int) bytes);
    link.commitWhole(bytes, deferrable);
    return true;
  }

  /** Waits for a message and returns its length, or {@link #DECLINED}; see {@link #lastTag}. */
  public int receive(@Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    long capacity = type.shortRun(count);
    if (capacity < 0 || tag < ANY_TAG || !isRank(source)) {
      return DECLINED;
    }
    Link link = link(source);
    // For a long buffer a long message is likely, which is quicker if its receive is posted.
    Object handle = capacity > link.wholeLimit ? null : FlatMemory.handleOf(buffer, capacity, true);
    int length = handle == null ? DECLINED : await(link, source, tag, capacity);
    if (handle == null || length == DECLINED || !FlatMemory.write(handle, dataOf(link), length)) {
      return DECLINED;
    }
    take(link, length);
    return length;
  }

  /** Starts a receive that waits in line for its message, or returns null. */
  @Nullable Receive post(@Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    long capacity = type.shortRun(count);
    if ((capacity | tag) < 0
        || !isRank(source)
        || capacity > link(source).wholeLimit
        || !messenger.mayLineUp()) {
      return null;
    }
    Object handle = FlatMemory.handleOf(buffer, capacity, true);
    if (handle == null) {
      return null;
    }
    Receive receive = messenger.newReceive();
    receive.beginFlat(channel, handle, capacity, source, tag);
    messenger.posted.lineUp(receive.entry, context, source, tag);
    return receive;
  }

  /** Returns the tag of the message that {@link #receive} has just taken. */
  public int lastTag() {
    return lastTag;
  }

  /** Sends a number of 4 or 8 bytes to a rank that exists, and returns whether it did. */
  public boolean sendWord(long word, int bytes, int destination, int tag) {
    Link link = link(destination);
    long room = link.tryClaimWhole(context, rank, tag, bytes);
    if (room == 0) {
      return false;
    }
    if (bytes == Long.BYTES) {
      Raw.putLong(room, word);
    } else {
      Raw.putInt(room, (int) word);
    }
    link.commitWhole(bytes, false);
    return true;
  }

  /** Waits for such a number, and returns whether {@link #lastWord} now has it. */
  public boolean receiveWord(int bytes, int source, int tag) {
    Link link = link(source);
    if (await(link, source, tag, bytes) != bytes) {
      return false;
    }
    lastWord = bytes == Long.BYTES ? Raw.getLong(dataOf(link)) : Raw.getInt(dataOf(link));
    take(link, bytes);
    return true;
  }

  public long lastWord() {
    return lastWord;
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
}
