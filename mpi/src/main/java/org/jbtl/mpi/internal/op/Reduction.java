package org.jbtl.mpi.internal.op;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** An operation bound to a datatype, which combines packed data. Thread-safe. */
public abstract class Reduction {
  private static final Operator[] OPERATORS = Operator.values();
  private static final Element[] ELEMENTS = Element.values();
  // Filled on demand and without a lock: an entry's fields are final, and a twin does no harm.
  private static final @Nullable Reduction[] PREDEFINED =
      new Reduction[OPERATORS.length * ELEMENTS.length];

  private final boolean commutative;
  private final long unit;

  Reduction(boolean commutative, long unit) {
    this.commutative = commutative;
    this.unit = unit;
  }

  /** Returns a predefined operation on a predefined type, or fails with class {@code OP}. */
  public static Reduction of(Operator operator, Element element) {
    return ofCode(operator.code() * ELEMENTS.length + element.code());
  }

  /** Returns a number below 256 that names {@link #of} to a peer. */
  public static int code(Operator operator, Element element) {
    checkDefined(operator, element);
    return operator.code() * ELEMENTS.length + element.code();
  }

  /**
   * Returns the reduction with this {@link #code}, or fails with class {@code OP}. The left operand
   * is the origin's and the right the target's, so {@code REPLACE} yields left, {@code NO_OP}
   * right.
   */
  public static Reduction ofCode(int code) {
    if (code < 0 || code >= PREDEFINED.length) {
      throw ErrorClass.OP.error("no operation has the code " + code);
    }
    Reduction known = PREDEFINED[code];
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

  /** Returns whether {@code memory} is an array whose first element {@link #applyToWords} takes. */
  public boolean holdsWord(Object memory) {
    return false;
  }

  /** Combines two elements of 4 or 8 bytes, each given by its bits, as {@link #apply} would. */
  public long applyToWords(long left, long right) {
    throw new UnsupportedOperationException("the elements of this reduction are not words");
  }

  private static Reduction create(int code) {
    Operator operator = OPERATORS[code / ELEMENTS.length];
    Element element = ELEMENTS[code % ELEMENTS.length];
    checkDefined(operator, element);
    Reduction created =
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
