package org.jbtl.mpi.internal.p2p;

import static org.jbtl.mpi.internal.Operation.ANY_TAG;

import org.jbtl.btl.Endpoint;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The way for the commonest messages: short, without gaps, and for a named peer. Data moves
 * straight between the program's memory and the transport's. Only {@link #post} makes an operation.
 *
 * <p>It raises no errors. Whatever it cannot do, or finds wrong, it declines with nothing changed,
 * and the caller goes the general way.
 */
public final class Shortcut {
  /** Stands for a length, when the message is left to the general way. */
  public static final int DECLINED = -1;

  private Shortcut() {}

  /** Sends from a direct buffer or an array, and returns whether it did. */
  static boolean send(
      Channel on,
      @Nullable Object buffer,
      long count,
      TypeMap type,
      int destination,
      int tag,
      boolean deferrable) {
    long bytes = type.shortRun(count);
    if ((bytes | tag) < 0 || !on.hasRank(destination)) {
      return false;
    }
    Link link = on.links[destination];
    Object handle = bytes > link.wholeLimit ? null : FlatMemory.handleOf(buffer, bytes, false);
    long room = handle == null ? 0 : link.tryClaimWhole(on.context, on.rank, tag, bytes);
    if (handle == null || room == 0) {
      return false;
    }
    FlatMemory.read(buffer, handle, room, (int) bytes);
    link.commitWhole(bytes, deferrable);
    return true;
  }

  /** Waits for a message and returns its length, or {@link #DECLINED}; see {@link #lastTag}. */
  public static int receive(
      Channel on, @Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    long capacity = type.shortRun(count);
    if (capacity < 0 || tag < ANY_TAG || !on.hasRank(source)) {
      return DECLINED;
    }
    Link link = on.links[source];
    // For a long buffer a long message is likely, which is quicker if its receive is posted.
    Object handle = capacity > link.wholeLimit ? null : FlatMemory.handleOf(buffer, capacity, true);
    int length = handle == null ? DECLINED : await(on, link, source, tag, 0, capacity);
    if (handle == null
        || length == DECLINED
        || !FlatMemory.write(buffer, handle, dataOf(link), length)) {
      return DECLINED;
    }
    take(on, link, length);
    return length;
  }

  /** Returns the tag of the message that {@link #receive} has just taken. */
  public static int lastTag(Channel on) {
    return on.lastTag;
  }

  /** Starts a receive that waits in line for its message, or returns null. */
  static @Nullable Receive post(
      Channel on, @Nullable Object buffer, long count, TypeMap type, int source, int tag) {
    long capacity = type.shortRun(count);
    if ((capacity | tag) < 0
        || !on.hasRank(source)
        || capacity > on.links[source].wholeLimit
        || !on.messenger.mayLineUp(on.links[source])) {
      return null;
    }
    Object handle = FlatMemory.handleOf(buffer, capacity, true);
    if (handle == null) {
      return null;
    }
    Receive receive = on.posted.lineUp();
    receive.beginFlat(on, buffer, handle, capacity, source, tag);
    return receive;
  }

  /**
   * Waits for the message of the receive that is first in line, and gives the rest of the line what
   * has come after it. Returns early if anything else happens.
   */
  static void serveLine(Channel on, int source) {
    Link link = on.links[source];
    if (!link.canPeek || !on.messenger.needsNoProgress()) {
      return;
    }
    Endpoint endpoint = link.endpoint;
    PostedReceives posted = on.posted;
    int kind = on.engine().awaitPeek(endpoint);
    while (kind == Wire.WHOLE) {
      Span message = endpoint.peeked();
      long length = message.size() - Wire.WHOLE_BYTES;
      if (!posted.offerToLine(message)) {
        break;
      }
      endpoint.take();
      link.flow.consumed(length);
      kind = posted.firstInLine() == null ? Endpoint.NOTHING : endpoint.peek();
    }
    on.engine().progressNowAndThen();
  }

  /** Sends a number of 4 or 8 bytes to a rank that exists, and returns whether it did. */
  public static boolean sendWord(
      Channel on, long word, int bytes, int destination, int tag, int signature) {
    Link link = on.links[destination];
    long room = link.tryClaimWhole(on.context, Wire.signed(on.rank, signature), tag, bytes);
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
  public static boolean receiveWord(Channel on, int bytes, int source, int tag, int signature) {
    Link link = on.links[source];
    if (await(on, link, source, tag, signature, bytes) != bytes) {
      return false;
    }
    on.lastWord = bytes == Long.BYTES ? Raw.getLong(dataOf(link)) : Raw.getInt(dataOf(link));
    take(on, link, bytes);
    return true;
  }

  public static long lastWord(Channel on) {
    return on.lastWord;
  }

  /** Returns the length of the data in the peer's next message, if that is the one wanted. */
  private static int await(
      Channel on, Link link, int source, int tag, int signature, long capacity) {
    Engine engine = on.engine();
    engine.sendDeferred();
    if (!link.canPeek
        || !on.messenger.isQuiet(link)
        || on.hasLost(source)
        || engine.awaitPeek(link.endpoint) != Wire.WHOLE) {
      return DECLINED;
    }
    Span message = link.endpoint.peeked();
    long length = message.size() - Wire.WHOLE_BYTES;
    if (length < 0 || length > capacity) {
      return DECLINED;
    }
    long pair = Raw.getLong(message.address() + Wire.SOURCE);
    int actualTag = Wire.tag(pair);
    on.lastTag = actualTag;
    return Raw.getLong(message.address() + Wire.CONTEXT) == on.context
            && (int) pair == Wire.signed(source, signature)
            && (actualTag == tag || tag == ANY_TAG)
            && actualTag >= 0
        ? (int) length
        : DECLINED;
  }

  private static long dataOf(Link link) {
    return link.endpoint.peeked().address() + Wire.WHOLE_BYTES;
  }

  private static void take(Channel on, Link link, long length) {
    link.endpoint.take();
    link.flow.consumed(length);
    on.engine().progressNowAndThen();
  }
}
