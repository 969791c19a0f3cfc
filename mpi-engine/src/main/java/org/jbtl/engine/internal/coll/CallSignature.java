package org.jbtl.engine.internal.coll;

import org.jbtl.engine.internal.op.Reduction;

/**
 * A digest of what the ranks must agree on in a collective call, which each of its messages
 * carries. It is linear modulo a prime, so calls that differ in one value by less than that never
 * look alike.
 */
final class CallSignature {
  /** The largest prime that fits the 14 bits of an envelope. */
  private static final int MODULUS = 16381;

  private static final int MULTIPLIER = 7919;

  private CallSignature() {}

  /** Returns the signature with one more value, which is not negative, worked in. */
  static int with(int signature, long value) {
    return (int) (((long) signature * MULTIPLIER + value) % MODULUS);
  }

  /** Adds what the ranks of a reduction must agree on. */
  static int withReduction(int signature, Reduction operation, long bytes) {
    return with(signature * MULTIPLIER + operation.id(), bytes);
  }
}
