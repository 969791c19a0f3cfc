package org.jbtl.engine.internal.op;

import java.lang.ref.Reference;
import java.util.Objects;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A predefined operation: picks the kernel that suits the operands' memory.
 *
 * <p>The compiler vectorises a plain loop only if it can prove that its stores miss its loads. So
 * that takes at most one native address, and an array that it writes shares its index with the
 * arrays that it reads. Other floating-point operands go in groups of four. Integers, which the
 * compiler does not always vectorise so, are first copied, a block at a time within the first-level
 * cache.
 */
final class Arithmetic extends Predefined {
  /** Where an operand lies relative to the result. The later side becomes the right operand. */
  private enum Side {
    /** One is in an array and the other in native memory. */
    APART,
    /** In the same kind of memory, at another index or address. */
    CLASHING,
    /** At the same address, or the same index of any array. */
    BESIDE
  }

  private static final int VECTOR_BYTES = 256;
  private static final int WARM_BYTES = 64 * 1024;
  // Multiples of every element's size; a device is slow to start each copy.
  private static final int STAGED_BYTES = 6 * 1024;
  private static final int DEVICE_BYTES = 192 * 1024;
  private static final int DIRECT_BYTES = 96 * 1024;

  private final Operator operator;
  private final Element lane;
  private final Element field;
  private final int id;
  private final int width;
  private final int shift;
  private final @Nullable Class<?> arrayClass;
  private final Kernel general;
  // The compiler does not vectorise comparisons of narrow numbers, but does on words full of them.
  private final @Nullable Arithmetic byWords;
  // Both are updated without a lock: a lost update only repeats or delays a specialisation.
  private final @Nullable Kernel[] specialised = new Kernel[16];
  private long warmth;

  private Arithmetic(Operator operator, Element lane, Element field, long unit) {
    super(true, unit);
    this.operator = operator;
    this.lane = lane;
    this.field = field;
    id = 1 + ((operator.code() * Byte.MAX_VALUE + lane.code()) * Byte.MAX_VALUE + (int) unit);
    width = lane.size();
    shift = Integer.numberOfTrailingZeros(width);
    arrayClass = arrayClassOf(lane);
    general =
        arrayClass == null ? new Records(operator, lane) : new ScalarLoop(operator, lane, field);
    byWords =
        width < Integer.BYTES && operator.readsHighBits()
            ? new Arithmetic(operator, Element.LONG, lane, Long.BYTES)
            : null;
  }

  static Arithmetic create(Operator operator, Element element) {
    boolean records = element.isPair() || (element.isComplex() && operator == Operator.PROD);
    Element lane = records ? element : element == Element.BOOLEAN ? Element.BYTE : element.base();
    return new Arithmetic(operator, lane, lane, element.size());
  }

  @Override
  public int id() {
    return id;
  }

  @Override
  public void apply(
      Span left,
      long leftOffset,
      Span right,
      long rightOffset,
      Span out,
      long outOffset,
      long bytes) {
    if (bytes == 0) {
      return;
    }
    check(left, leftOffset, bytes);
    check(right, rightOffset, bytes);
    check(out, outOffset, bytes);
    if (out.isReadOnly()) {
      throw ErrorClass.BUFFER.error("the result of a reduction cannot go to read-only memory");
    }
    if (byWords != null && bytes >= VECTOR_BYTES) {
      long words = bytes & -Long.BYTES;
      byWords.apply(left, leftOffset, right, rightOffset, out, outOffset, words);
      apply(
          left,
          leftOffset + words,
          right,
          rightOffset + words,
          out,
          outOffset + words,
          bytes - words);
    } else if (isUsable(left, leftOffset)
        && isUsable(right, rightOffset)
        && isUsable(out, outOffset)) {
      compute(left, leftOffset, right, rightOffset, out, outOffset, bytes);
    } else {
      stage(left, leftOffset, right, rightOffset, out, outOffset, bytes);
    }
  }

  @Override
  public void applyAt(long left, long right, long out, int bytes) {
    general.run(
        null, left, null, right, null, out, arrayClass == null ? bytes / width : bytes >>> shift);
  }

  /** Brings whatever no kernel can read, such as ints in a {@code byte[]}, to native memory. */
  private void stage(
      Span left, long leftAt, Span right, long rightAt, Span out, long outAt, long bytes) {
    boolean onHost = isOnHost(left) && isOnHost(right) && isOnHost(out);
    long block = Math.min(bytes, onHost ? STAGED_BYTES : DEVICE_BYTES);
    Scratch scratch = Scratch.current();
    Span a = scratch.offHeap(Scratch.LEFT, block);
    Span b = scratch.offHeap(Scratch.RIGHT, block);
    for (long done = 0; done < bytes; done += block) {
      long length = Math.min(block, bytes - done);
      Span.copy(right, rightAt + done, b, 0, length);
      if (isUsable(left, leftAt)) {
        compute(left, leftAt + done, b, 0, b, 0, length);
      } else {
        Span.copy(left, leftAt + done, a, 0, length);
        compute(a, 0, b, 0, b, 0, length);
      }
      Span.copy(b, 0, out, outAt + done, length);
    }
  }

  private void compute(
      Span left, long leftAt, Span right, long rightAt, Span out, long outAt, long bytes) {
    if (bytes < VECTOR_BYTES || arrayClass == null || !isWarm(bytes)) {
      run(general, left, leftAt, right, rightAt, out, outAt, bytes);
    } else if (side(left, leftAt, out, outAt).compareTo(side(right, rightAt, out, outAt)) > 0) {
      arrange(right, rightAt, left, leftAt, out, outAt, bytes); // these operations all commute
    } else {
      arrange(left, leftAt, right, rightAt, out, outAt, bytes);
    }
  }

  /** Runs vector code, first moving the operands that would prevent it. */
  private void arrange(
      Span left, long leftAt, Span right, long rightAt, Span out, long outAt, long bytes) {
    Side rightSide = side(right, rightAt, out, outAt);
    boolean moveLeft = side(left, leftAt, out, outAt) == Side.CLASHING;
    boolean moveRight = rightSide == Side.CLASHING || (rightSide == Side.APART && right.isNative());
    if (!moveLeft && !moveRight) {
      run(vectorKernel(left, right, out, false), left, leftAt, right, rightAt, out, outAt, bytes);
      return;
    }
    if (lane == Element.DOUBLE || lane == Element.FLOAT) {
      long most = bytes & -(Loop.GROUP * width);
      run(vectorKernel(left, right, out, true), left, leftAt, right, rightAt, out, outAt, most);
      run(general, left, leftAt + most, right, rightAt + most, out, outAt + most, bytes - most);
      return;
    }
    Span apart = moveLeft ? roomApartFrom(out) : left;
    for (long done = 0; done < bytes; done += Scratch.BLOCK_BYTES) {
      long length = Math.min(Scratch.BLOCK_BYTES, bytes - done);
      long at = outAt + done;
      if (moveLeft) {
        Span.copy(left, leftAt + done, apart, 0, length);
      }
      if (moveRight) {
        Span.copy(right, rightAt + done, out, at, length);
      }
      run(
          vectorKernel(apart, moveRight ? out : right, out, false),
          apart,
          moveLeft ? 0 : leftAt + done,
          moveRight ? out : right,
          moveRight ? at : rightAt + done,
          out,
          at,
          length);
    }
  }

  private Span roomApartFrom(Span out) {
    return out.isNative()
        ? Scratch.current().onHeap(Objects.requireNonNull(arrayClass), width)
        : Scratch.current().offHeap(Scratch.APART, Scratch.BLOCK_BYTES);
  }

  private Kernel vectorKernel(Span left, Span right, Span out, boolean inFours) {
    boolean inArray = !out.isNative();
    boolean leftBeside = left.isNative() == out.isNative();
    boolean rightBeside = right.isNative() == out.isNative();
    int form = (inFours ? 8 : 0) | (inArray ? 4 : 0) | (leftBeside ? 2 : 0) | (rightBeside ? 1 : 0);
    Kernel kernel = specialised[form];
    if (kernel == null) {
      Loop.Shape shape =
          new Loop.Shape(operator, lane, field, inArray, leftBeside, rightBeside, inFours);
      kernel = new PrimedKernel(Loops.specialise(shape));
      specialised[form] = kernel;
    }
    return kernel;
  }

  private void run(
      Kernel kernel,
      Span left,
      long leftAt,
      Span right,
      long rightAt,
      Span out,
      long outAt,
      long bytes) {
    try {
      for (long done = 0; done < bytes; done += DIRECT_BYTES) {
        int length = (int) Math.min(DIRECT_BYTES, bytes - done);
        kernel.run(
            left.array(),
            place(left, leftAt + done),
            right.array(),
            place(right, rightAt + done),
            out.array(),
            place(out, outAt + done),
            arrayClass == null ? length / width : length >>> shift);
      }
    } finally {
      Reference.reachabilityFence(left);
      Reference.reachabilityFence(right);
      Reference.reachabilityFence(out);
    }
  }

  /** Loading a kernel takes milliseconds, which a job that reduces little would not win back. */
  private boolean isWarm(long bytes) {
    if (warmth < WARM_BYTES) {
      warmth += bytes;
    }
    return warmth >= WARM_BYTES;
  }

  private Side side(Span operand, long at, Span out, long outAt) {
    if (operand.isNative() != out.isNative()) {
      return Side.APART;
    }
    return place(operand, at) == place(out, outAt) ? Side.BESIDE : Side.CLASHING;
  }

  private long place(Span span, long offset) {
    return span.isNative() ? span.address() + offset : (span.address() + offset) >>> shift;
  }

  private boolean isUsable(Span span, long offset) {
    Object array = span.array();
    return array == null
        ? span.isNative()
        : array.getClass() == arrayClass && ((span.address() + offset) & (width - 1)) == 0;
  }

  private static boolean isOnHost(Span span) {
    return span.isNative() || span.array() != null;
  }

  private static void check(Span span, long offset, long bytes) {
    Objects.checkFromIndexSize(offset, bytes, span.size());
    if (span.isFreed()) {
      throw ErrorClass.BUFFER.error("the memory of a reduction has been freed");
    }
  }

  private static @Nullable Class<?> arrayClassOf(Element lane) {
    return switch (lane) {
      case BYTE -> byte[].class;
      case CHAR -> char[].class;
      case SHORT -> short[].class;
      case INT -> int[].class;
      case LONG -> long[].class;
      case FLOAT -> float[].class;
      case DOUBLE -> double[].class;
      default -> null;
    };
  }
}
