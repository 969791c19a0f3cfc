package org.jbtl.engine.internal.comm;

import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * What one member brings to an agreement, or what several have brought together. Members are
 * numbered as in {@link Recovery}.
 *
 * @param flags those of the leading group in the high half, and those of the other group, if any,
 *     in the low
 * @param contextId the highest that was proposed
 * @param failed the members that any knows to have failed
 * @param acknowledged those whose failure all have acknowledged
 */
public record Vote(long flags, long contextId, BitSet failed, BitSet acknowledged) {
  static Vote read(ByteBuffer bytes) {
    return new Vote(bytes.getLong(), bytes.getLong(), readBits(bytes), readBits(bytes));
  }

  Vote with(Vote other) {
    BitSet any = (BitSet) failed.clone();
    BitSet all = (BitSet) acknowledged.clone();
    any.or(other.failed);
    all.and(other.acknowledged);
    return new Vote(flags & other.flags, Math.max(contextId, other.contextId), any, all);
  }

  byte[] toBytes() {
    byte[] first = failed.toByteArray();
    byte[] second = acknowledged.toByteArray();
    return ByteBuffer.allocate(2 * Long.BYTES + 2 * Integer.BYTES + first.length + second.length)
        .putLong(flags)
        .putLong(contextId)
        .putInt(first.length)
        .put(first)
        .putInt(second.length)
        .put(second)
        .array();
  }

  private static BitSet readBits(ByteBuffer bytes) {
    int length = bytes.getInt();
    BitSet bits = BitSet.valueOf(bytes.slice(bytes.position(), length));
    bytes.position(bytes.position() + length);
    return bits;
  }
}
