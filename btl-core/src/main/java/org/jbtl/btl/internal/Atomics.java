package org.jbtl.btl.internal;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;

/** The atomic operations on words of 4 or 8 bytes. Each returns the word's earlier value. */
public final class Atomics {
  private Atomics() {}

  /** Changes a word with the processor's atomics. The caller has checked range and alignment. */
  public static long apply(
      AtomicOperation operation, long address, int width, long operand, long expected) {
    if (width == Long.BYTES) {
      if (operation == AtomicOperation.FETCH_ADD) {
        return Raw.getAndAddLong(address, operand);
      }
      return operation == AtomicOperation.SWAP
          ? Raw.getAndSetLong(address, operand)
          : Raw.compareAndExchangeLong(address, expected, operand);
    }
    int seen = Raw.getInt(address);
    int assumed;
    do {
      assumed = seen;
      int next = intResult(operation, assumed, operand, expected);
      seen = Raw.compareAndExchangeInt(address, assumed, next);
    } while (seen != assumed);
    return seen;
  }

  /** Changes a word in any memory. Only the driving thread reaches memory that is not native. */
  public static long apply(AtomicOperation operation, Span word, long operand, long expected) {
    if (word.isNative()) {
      return apply(operation, word.address(), (int) word.size(), operand, expected);
    }
    if (word.size() == Long.BYTES) {
      long earlier = word.getLong(0);
      word.putLong(0, result(operation, earlier, operand, expected));
      return earlier;
    }
    int earlier = word.getInt(0);
    word.putInt(0, intResult(operation, earlier, operand, expected));
    return earlier;
  }

  /** Stores what an operation fetched in the initiator's word, which may be any memory. */
  public static void storeFetched(Span word, long earlier) {
    if (word.size() == Long.BYTES) {
      word.putLong(0, earlier);
    } else {
      word.putInt(0, (int) earlier);
    }
  }

  private static int intResult(
      AtomicOperation operation, int earlier, long operand, long expected) {
    long lowWord = (int) expected;
    return (int) result(operation, earlier, operand, lowWord);
  }

  private static long result(AtomicOperation operation, long earlier, long operand, long expected) {
    if (operation == AtomicOperation.FETCH_ADD) {
      return earlier + operand;
    }
    return operation == AtomicOperation.SWAP || earlier == expected ? operand : earlier;
  }
}
