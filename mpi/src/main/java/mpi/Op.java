package mpi;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpi.internal.op.Reduction;
import org.jbtl.mpi.internal.op.UserReduction;
import org.jspecify.annotations.Nullable;

/**
 * A reduction operation. The predefined ones take predefined datatypes; a {@link UserFunction}
 * takes any. Threads may share an operation, and freeing it leaves pending calls to finish.
 */
public final class Op implements Freeable {
  static final Op MAX = new Op(Operator.MAX);
  static final Op MIN = new Op(Operator.MIN);
  static final Op SUM = new Op(Operator.SUM);
  static final Op PROD = new Op(Operator.PROD);
  static final Op LAND = new Op(Operator.LAND);
  static final Op BAND = new Op(Operator.BAND);
  static final Op LOR = new Op(Operator.LOR);
  static final Op BOR = new Op(Operator.BOR);
  static final Op LXOR = new Op(Operator.LXOR);
  static final Op BXOR = new Op(Operator.BXOR);
  static final Op MINLOC = new Op(Operator.MINLOC);
  static final Op MAXLOC = new Op(Operator.MAXLOC);
  static final Op REPLACE = new Op(Operator.REPLACE);
  static final Op NO_OP = new Op(Operator.NO_OP);

  private final @Nullable Operator operator;
  private final boolean commute;
  private @Nullable UserFunction function;
  private @Nullable Binding latest;

  /**
   * Creates an operation from an associative function.
   *
   * @param commute whether the operands may be swapped; if not, they are combined in rank order
   */
  public Op(UserFunction function, boolean commute) {
    operator = null;
    this.function = function;
    this.commute = commute;
  }

  private Op(Operator operator) {
    this.operator = operator;
    commute = true;
  }

  /** Returns whether the operands may be swapped. */
  public boolean isCommutative() {
    return commute;
  }

  /** Returns whether this operation has been freed. */
  public boolean isNull() {
    return operator == null && function == null;
  }

  /** Releases this operation, which must not be predefined, and makes it null. */
  @Override
  public void free() throws MPIException {
    Library.check();
    if (function == null) {
      throw Library.raise(
          isNull() ? missing() : ErrorClass.OP.error("a predefined operation cannot be freed"));
    }
    function = null;
    latest = null;
  }

  /** Returns what a collective computes with. */
  @SuppressWarnings("ReferenceEquality") // only the predefined map itself will do
  static Reduction reduction(@Nullable Op op, @Nullable Datatype type) {
    if (op == null || op.isNull()) {
      throw missing();
    }
    TypeMap map = Datatype.committed(type);
    Operator operator = op.operator;
    if (operator == null) {
      return op.bind(Objects.requireNonNull(type));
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

  /** Returns the {@link Reduction#ofCode code} of an accumulate into data of {@code type}. */
  static int accumulateCode(@Nullable Op op, @Nullable Datatype type) {
    Operator operator = op == null ? null : op.operator;
    if (operator == null) {
      throw ErrorClass.OP.error("one-sided calls take only predefined operations");
    }
    TypeMap map = Datatype.committed(type);
    Element element = map.element();
    if (element != null) {
      return Reduction.code(operator, element);
    }
    if (!operator.isSelection() && map.size() > 0) {
      throw ErrorClass.ARG.error("MPI." + operator + " needs a datatype of one predefined type");
    }
    return Reduction.code(operator.isSelection() ? operator : Operator.NO_OP, Element.BYTE);
  }

  @SuppressWarnings("ReferenceEquality") // the function is handed the program's own object
  private Reduction bind(Datatype type) {
    Binding binding = latest;
    if (binding == null || binding.type != type) {
      binding = new Binding(Objects.requireNonNull(function), type, commute);
      latest = binding;
    }
    return binding;
  }

  private static MpiError missing() {
    return ErrorClass.OP.error("the operation is null or has been freed");
  }

  private static final class Binding extends UserReduction {
    private final UserFunction function;
    private final Datatype type;
    private final Datatype standIn;

    Binding(UserFunction function, Datatype type, boolean commute) {
      super(Datatype.map(type), commute);
      this.function = function;
      this.type = type;
      standIn = type.retained();
    }

    @Override
    protected void call(ByteBuffer in, ByteBuffer inOut, int count) {
      Datatype live = type.isNull() ? standIn : type;
      try {
        if (live.base() == Element.BOOLEAN) {
          function.callWithArrays(in, inOut, count, live);
        } else {
          function.call(in, inOut, count, live);
        }
      } catch (MPIException e) {
        ErrorClass kind =
            e.getErrorClass() == 0 ? ErrorClass.OTHER : ErrorClass.of(e.getErrorClass());
        throw new MpiError(kind, "the user function failed: " + e.getMessage(), e);
      } catch (RuntimeException | Error e) {
        throw new MpiError(ErrorClass.OTHER, "the user function failed: " + e, e);
      }
    }
  }
}
