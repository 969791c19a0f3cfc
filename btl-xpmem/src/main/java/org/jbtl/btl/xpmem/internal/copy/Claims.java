package org.jbtl.btl.xpmem.internal.copy;

import org.jbtl.mpool.internal.Raw;

/**
 * The cache line through which two ranks share out the chunks of one copy.
 *
 * <pre>
 * 0  ticket (44 bits) | chunks that nobody has taken (20)   changed by both
 * 8  ticket (44 bits) | chunks that the helper has copied   stored by the helper
 * </pre>
 *
 * <p>One rank takes chunks from the front and the other from the back, so a count is all that they
 * need to share. The ticket names the copy: a request that is read too late claims nothing.
 */
final class Claims {
  private static final int COUNT_BITS = 20;
  private static final int REPORT = 8;

  static final int MOST_CHUNKS = (1 << COUNT_BITS) - 1;

  private Claims() {}

  static void offer(long line, long ticket, int chunks) {
    Raw.putLongRelease(line, word(ticket, chunks));
  }

  /** Returns how many chunks nobody has taken; none, if the copy is over. */
  static int untaken(long line, long ticket) {
    return count(Raw.getLongAcquire(line), ticket);
  }

  /**
   * Takes a chunk, and returns how many were untaken before: zero if it got none.
   *
   * @param guess the likely answer, at least 1, which saves fetching the line once to read it and
   *     again to write it
   */
  static int take(long line, long ticket, int guess) {
    for (int untaken = guess; untaken > 0; ) {
      long expected = word(ticket, untaken);
      long found = Raw.compareAndExchangeLong(line, expected, expected - 1);
      if (found == expected) {
        return untaken;
      }
      untaken = count(found, ticket);
    }
    return 0;
  }

  /** For the initiator: takes all untaken chunks, and returns how many. */
  static int takeAll(long line, long ticket) {
    return count(Raw.getAndSetLong(line, word(ticket, 0)), ticket);
  }

  /** For the helper: returns the last chunk that it took, which it could not copy. */
  static void giveBack(long line, long ticket) {
    for (long seen = Raw.getLongAcquire(line); seen >>> COUNT_BITS == ticket; ) {
      long found = Raw.compareAndExchangeLong(line, seen, seen + 1);
      if (found == seen) {
        return;
      }
      seen = found;
    }
  }

  /** For the helper: says how many chunks it has copied, which may be none. */
  static void report(long line, long ticket, int copied) {
    Raw.putLongRelease(line + REPORT, word(ticket, copied));
  }

  static int copiedByHelper(long line, long ticket) {
    return count(Raw.getLongAcquire(line + REPORT), ticket);
  }

  /** Returns the ticket of the last copy that was offered. */
  static long lastTicket(long line) {
    return Raw.getLongAcquire(line) >>> COUNT_BITS;
  }

  /** Returns the ticket of the last request that the helper has read. */
  static long lastAnswered(long line) {
    return Raw.getLongAcquire(line + REPORT) >>> COUNT_BITS;
  }

  private static long word(long ticket, int count) {
    return ticket << COUNT_BITS | count;
  }

  private static int count(long word, long ticket) {
    return word >>> COUNT_BITS == ticket ? (int) word & MOST_CHUNKS : 0;
  }
}
