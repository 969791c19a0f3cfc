package org.jbtl.btl.testkit;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.jbtl.mpool.Span;

/** Makes and compares the contents of messages and memory. */
final class Bytes {
  private Bytes() {}

  /** Returns bytes that depend on who sends them and on a number of the case's choosing. */
  static byte[] pattern(int rank, long number, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(number << 8 | rank).nextBytes(bytes);
    return bytes;
  }

  static byte[] of(Span span) {
    byte[] bytes = new byte[(int) span.size()];
    Span.copy(span, 0, Span.of(bytes), 0, bytes.length);
    return bytes;
  }

  static Span slice(Span whole, long offset, long length) {
    return new Span().wrap(whole, offset, length);
  }

  static void fill(Span span, int value) {
    byte[] bytes = new byte[(int) span.size()];
    Arrays.fill(bytes, (byte) value);
    Span.copy(Span.of(bytes), 0, span, 0, bytes.length);
  }

  static void assertHolds(byte[] expected, Span actual, String what) {
    int at = Arrays.mismatch(expected, of(actual));
    if (at >= 0) {
      throw new AssertionError(
          what
              + ": "
              + actual
              + " differ at byte "
              + at
              + " from the "
              + expected.length
              + " expected");
    }
  }
}
