package org.jbtl.engine.internal.coll;

/** Numbers the collective calls on one communicator, in 31 bits that wrap around. */
final class CallCounter {
  private int next;
  private boolean closed;

  /** Returns the number of the next call. */
  int next() {
    return next;
  }

  void advance() {
    next = (next + 1) & Integer.MAX_VALUE;
  }

  /** Notes that the communicator has been freed. */
  void close() {
    closed = true;
  }

  /** Returns whether the number has been given out, or never will be. */
  boolean isPast(int number) {
    return closed || (number - next) << 1 < 0;
  }
}
