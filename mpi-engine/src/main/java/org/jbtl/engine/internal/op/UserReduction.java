package org.jbtl.engine.internal.op;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** A program's own function, which sees copies of the operands in the datatype's layout. */
public abstract class UserReduction extends Reduction {
  /** Long vectors are cut into calls of about this size, so that the copies stay in cache. */
  private static final long BATCH_BYTES = 256 * 1024;

  private final TypeMap type;
  private final long origin;
  private final Convertor convertor = new Convertor();
  private @Nullable ByteBuffer memory;

  protected UserReduction(TypeMap type, boolean commutative) {
    super(commutative, Math.max(1, type.size()));
    this.type = type;
    origin = Math.max(0, -type.trueLowerBound());
  }

  /** Computes {@code inOut = in op inOut} for {@code count} items. */
  protected abstract void call(ByteBuffer in, ByteBuffer inOut, int count);

  @Override
  public final synchronized void apply(
      Span left,
      long leftOffset,
      Span right,
      long rightOffset,
      Span out,
      long outOffset,
      long bytes) {
    // Items that interleave or run backwards can only be laid out one at a time.
    long batch = type.extent() < type.trueExtent() ? 1 : BATCH_BYTES / Math.max(1, type.extent());
    for (long done = 0; done < bytes; ) {
      int count = Math.clamp(batch, 1, (int) Math.min(BATCH_BYTES, (bytes - done) / unit()));
      long length = count * unit();
      int reach = reach(count);
      ByteBuffer in = operand(0, reach);
      ByteBuffer inOut = operand(1, reach);
      bind(in, count).unpack(left, leftOffset + done, length);
      bind(inOut, count).unpack(right, rightOffset + done, length);
      call(in, inOut, count);
      bind(inOut, count).pack(out, outOffset + done, length);
      done += length;
    }
  }

  private Convertor bind(ByteBuffer operand, int count) {
    return type.bind(convertor, operand, origin, count, true);
  }

  private int reach(int count) {
    long lastItem = Math.max(type.extent(), type.trueLowerBound() + type.trueExtent());
    long reach = origin + (count - 1) * type.extent() + lastItem;
    if (reach > Integer.MAX_VALUE / 2 - Long.BYTES) {
      throw ErrorClass.TYPE.error(
          "one item spans " + reach + " bytes, and a user function takes less than 1 GiB");
    }
    return (int) reach;
  }

  private ByteBuffer operand(int index, int reach) {
    int slot = (reach + Long.BYTES - 1) & -Long.BYTES;
    if (memory == null || memory.capacity() < 2 * slot) {
      memory = ByteBuffer.allocateDirect(2 * slot);
    }
    return memory.slice(index * slot, reach).order(ByteOrder.nativeOrder());
  }
}
