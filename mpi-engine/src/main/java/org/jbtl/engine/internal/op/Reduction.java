package org.jbtl.engine.internal.op;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.Operator;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** An operation bound to a datatype, which combines packed data. Thread-safe. */
public abstract class Reduction {
  private static final Operator[] OPERATORS = Operator.values();
  private static final Element[] ELEMENTS = Element.values();
  // Filled on demand and without a lock: an entry's fields are final, and a twin does no harm.
  private static final @Nullable Reduction[] PREDEFINED =
      new Reduction[OPERATORS.length * ELEMENTS.length];

  /**
   * The highest code. Its left operand is twice as long: the replacement, then what is expected.
   */
  public static final int COMPARE_AND_SWAP = PREDEFINED.length;

  private final boolean commutative;
  private final long unit;

  Reduction(boolean commutative, long unit) {
    this.commutative = commutative;
    this.unit = unit;
  }

  /**
   * Returns a predefined operation on a predefined type, or fails with class {@code OP}. In an
   * accumulate the left operand is the origin's, so {@code REPLACE} yields left and {@code NO_OP}
   * right.
   */
  public static Predefined of(Operator operator, Element element) {
    return withCode(codeOf(operator, element));
  }

  /** Returns the number by which an accumulate names what {@link #of} would return. */
  public static int codeOf(Operator operator, Element element) {
    return operator.code() * ELEMENTS.length + element.code();
  }

  /** Returns the operation with a number from {@link #codeOf}, or {@link #COMPARE_AND_SWAP}. */
  public static Predefined withCode(int code) {
    if (code == COMPARE_AND_SWAP) {
      return CompareAndSwap.INSTANCE;
    }
    Predefined known = (Predefined) PREDEFINED[code];
    return known != null ? known : create(code);
  }

  /** Returns a number that is the same on all ranks: 0 for any user function. */
  public int id() {
    return 0;
  }

  public final boolean isCommutative() {
    return commutative;
  }

  /** Returns the positive number of bytes at whose multiples the data may be cut. */
  public final long unit() {
    return unit;
  }

  /**
   * Computes {@code out = left op right} over {@code bytes}, a multiple of {@link #unit()}. The
   * operands may lie in any kinds of memory. {@code out} may be exactly one of the others, but must
   * not overlap them otherwise.
   */
  public abstract void apply(
      Span left,
      long leftOffset,
      Span right,
      long rightOffset,
      Span out,
      long outOffset,
      long bytes);

  /**
   * Returns the transport operation that does what a code's does to one element of {@code bytes},
   * or null.
   */
  public static @Nullable AtomicOperation asAtomic(int code, long bytes) {
    if (bytes != Integer.BYTES && bytes != Long.BYTES) {
      return null;
    }
    if (code == COMPARE_AND_SWAP) {
      return AtomicOperation.COMPARE_AND_SWAP;
    }
    if (code
        != codeOf(
            OPERATORS[code / ELEMENTS.length], bytes == Long.BYTES ? Element.LONG : Element.INT)) {
      return null;
    }
    return switch (OPERATORS[code / ELEMENTS.length]) {
      case SUM -> AtomicOperation.FETCH_ADD;
      case REPLACE -> AtomicOperation.SWAP;
      default -> null;
    };
  }

  private static Predefined create(int code) {
    Operator operator = OPERATORS[code / ELEMENTS.length];
    Element element = ELEMENTS[code % ELEMENTS.length];
    checkDefined(operator, element);
    Predefined created =
        operator.isSelection()
            ? new Selection(operator, element)
            : Arithmetic.create(operator, element);
    PREDEFINED[code] = created;
    return created;
  }

  private static void checkDefined(Operator operator, Element element) {
    if (!operator.isDefinedFor(element)) {
      throw ErrorClass.OP.error("MPI." + operator + " is not defined for MPI." + element);
    }
  }
}
