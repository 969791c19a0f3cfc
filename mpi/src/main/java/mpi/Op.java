package mpi;

import java.nio.ByteBuffer;
import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ReduceOp;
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

  private static final ReduceOp NONE = new ReduceOp(null, true);

  private final ReduceOp handle;

  private Op(Operator operator) {
    handle = new ReduceOp(operator);
  }

  /**
   * Creates an operation from an associative function.
   *
   * @param commute whether the operands may be swapped; if not, they are combined in rank order
   */
  public Op(UserFunction function, boolean commute) {
    handle = new ReduceOp(function == null ? null : new Adapter(function), commute);
  }

  /** Returns whether the operands may be swapped. */
  public boolean isCommutative() {
    return handle.isCommutative();
  }

  /** Returns whether this operation has been freed. */
  public boolean isNull() {
    return handle.isNull();
  }

  /** Releases this operation, which must not be predefined, and makes it null. */
  @Override
  public void free() throws MPIException {
    Library.local().run(handle::free);
  }

  static ReduceOp handleOf(@Nullable Op op) {
    return op == null ? NONE : op.handle;
  }

  private record Adapter(UserFunction function) implements ReduceOp.Function {
    @Override
    public void apply(ByteBuffer in, ByteBuffer inOut, int count, DataType type) {
      try {
        if (type.base() == Element.BOOLEAN) {
          function.callWithArrays(in, inOut, count, Datatype.of(type));
        } else {
          function.call(in, inOut, count, Datatype.of(type));
        }
      } catch (MPIException e) {
        ErrorClass kind =
            e.getErrorClass() == 0 ? ErrorClass.OTHER : ErrorClass.of(e.getErrorClass());
        throw new MpiError(kind, "the user function failed: " + e.getMessage(), e);
      }
    }
  }
}
