package org.jbtl.engine;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.op.UserReduction;
import org.jspecify.annotations.Nullable;

/**
 * A program's handle of a reduction's operation. Threads may share one, and freeing it leaves
 * pending calls to finish.
 */
public final class ReduceOp {
  /** Computes {@code inOut = in op inOut}, on any thread, including the progress thread. */
  public interface Function {
    /** The operands are laid out as {@code type} says, and are valid only during the call. */
    void apply(ByteBuffer in, ByteBuffer inOut, int count, DataType type);
  }

  private final @Nullable Operator operator;
  private final boolean commutative;
  private @Nullable Function function;
  private @Nullable Binding latest;

  public ReduceOp(Operator operator) {
    this.operator = operator;
    commutative = true;
  }

  /** Creates an operation from an associative function; null makes one that stands for none. */
  public ReduceOp(@Nullable Function function, boolean commutative) {
    operator = null;
    this.function = function;
    this.commutative = commutative;
  }

  public boolean isCommutative() {
    return commutative;
  }

  public boolean isNull() {
    return operator == null && function == null;
  }

  public void free() {
    if (function == null) {
      throw isNull() ? missing() : ErrorClass.OP.error("a predefined operation cannot be freed");
    }
    function = null;
    latest = null;
  }

  /** Returns what a collective computes with. */
  @SuppressWarnings("ReferenceEquality") // only the predefined map itself will do
  Reduction forCollective(DataType type) {
    if (isNull()) {
      throw missing();
    }
    TypeMap map = type.committed();
    if (operator == null) {
      return bind(type);
    }
    if (operator.isSelection()) {
      throw ErrorClass.OP.error("MPI." + operator + " is only for one-sided calls");
    }
    Element element = map.element();
    if (element == null || map != TypeMap.of(element)) {
      throw ErrorClass.OP.error(
          "MPI." + operator + " is not defined for derived datatypes; use a UserFunction");
    }
    return Reduction.of(operator, element);
  }

  boolean isPredefined() {
    return operator != null;
  }

  /**
   * Returns the code of what an accumulate into {@code target} computes with; a fetch has no
   * origin.
   */
  int forAccumulate(@Nullable DataType origin, DataType target) {
    if (operator == null) {
      throw ErrorClass.OP.error("one-sided calls take only predefined operations");
    }
    TypeMap map = target.committed();
    Element element = map.element();
    if (element == null) {
      if (!operator.isSelection() && map.size() > 0) {
        throw ErrorClass.ARG.error("MPI." + operator + " needs a datatype of one predefined type");
      }
      return Reduction.codeOf(operator.isSelection() ? operator : Operator.NO_OP, Element.BYTE);
    }
    int code = Reduction.codeOf(operator, element);
    var _ = Reduction.withCode(code);
    Element given = origin == null ? element : origin.committed().element();
    if (given != null && given != element && !(isRaw(given) && isRaw(element))) {
      throw (given.size() == element.size() ? ErrorClass.TYPE : ErrorClass.ARG)
          .error("cannot accumulate " + given + " into " + element);
    }
    return code;
  }

  boolean ignoresOrigin() {
    return operator == Operator.NO_OP;
  }

  private Reduction bind(DataType type) {
    Binding binding = latest;
    if (binding == null || !binding.type.equals(type)) {
      binding = new Binding(Objects.requireNonNull(function), type, commutative);
      latest = binding;
    }
    return binding;
  }

  private static boolean isRaw(Element element) {
    return element == Element.BYTE || element == Element.PACKED;
  }

  private static MpiError missing() {
    return ErrorClass.OP.error("the operation is null or has been freed");
  }

  private static final class Binding extends UserReduction {
    private final Function function;
    private final DataType type;
    private final TypeMap map;

    Binding(Function function, DataType type, boolean commutative) {
      super(type.map(), commutative);
      this.function = function;
      this.type = type;
      map = type.map();
    }

    @Override
    protected void call(ByteBuffer in, ByteBuffer inOut, int count) {
      type.lend(map);
      try {
        function.apply(in, inOut, count, type);
      } catch (MpiError e) {
        throw e;
      } catch (RuntimeException | Error e) {
        throw new MpiError(ErrorClass.OTHER, "the user function failed: " + e, e);
      } finally {
        type.endLoan();
      }
    }
  }
}
