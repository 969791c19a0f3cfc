package mpi;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jbtl.engine.Buffers;
import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ReduceOp;
import org.jspecify.annotations.Nullable;

/** A reduction's operation. Threads may share one. */
public class Op {
  /** MPJ Express's number for a predefined operation, or what the constructor was given. */
  public final int opCode;

  final @Nullable Operator operator;
  final @Nullable User_function function;

  private final ReduceOp handle;

  /** For what the engine has no operator for: pairs of one type, and signed bytes. */
  private final ReduceOp special;

  /**
   * Creates an operation from an associative function. Unless it commutes, operands are combined in
   * rank order.
   */
  public Op(User_function function, boolean commute) {
    this(function, commute, 0);
  }

  /** As {@link #Op(User_function, boolean)}, with a number of the program's own. */
  public Op(User_function function, boolean commute, int opCode) {
    this.opCode = opCode;
    this.function = function;
    operator = null;
    handle =
        new ReduceOp(
            (in, inOut, count, type) -> {
              Datatype own = (Datatype) Objects.requireNonNull(type.attachment());
              Object result = Buffers.toArray(inOut, own.base);
              function.Call(Buffers.toArray(in, own.base), 0, result, 0, count, own);
              Buffers.copyBack(result, inOut);
            },
            commute);
    special = handle;
  }

  Op(Operator operator) {
    this.operator = operator;
    opCode =
        operator == Operator.MAXLOC ? 11 : operator == Operator.MINLOC ? 12 : operator.code() + 1;
    function = null;
    handle = new ReduceOp(operator);
    special =
        new ReduceOp(
            new Extremum(operator == Operator.MAX || operator == Operator.MAXLOC ? 1 : -1), true);
  }

  /** Does nothing: the collector frees an operation. */
  public void free() {}

  /** Does nothing, as in MPJ Express, whose programs may call it. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  /** Returns whether it takes whole items of this type, and not their elements one by one. */
  boolean takesItems(Datatype type) {
    return operator == null
        || (type.isPair() && (operator == Operator.MAXLOC || operator == Operator.MINLOC));
  }

  ReduceOp handleFor(Datatype type) {
    return takesItems(type)
            || (type.base == Element.BYTE && (operator == Operator.MAX || operator == Operator.MIN))
        ? special
        : handle;
  }

  /**
   * The greatest, or for a negative sign the least, of bytes or of pairs; among equal pairs, that
   * with the lowest index.
   */
  private record Extremum(int sign) implements ReduceOp.Function {
    @Override
    public void apply(ByteBuffer in, ByteBuffer inOut, int count, DataType type) {
      Element base = type.base();
      int size = (int) type.size();
      for (int at = 0; at < count * size; at += size) {
        int order = sign * compare(base, in, inOut, at);
        if (order > 0 || (order == 0 && size > 1 && compare(base, in, inOut, at + size / 2) < 0)) {
          inOut.put(at, in, at, size);
        }
      }
    }

    private static int compare(Element base, ByteBuffer left, ByteBuffer right, int at) {
      return switch (base) {
        case SHORT -> Short.compare(left.getShort(at), right.getShort(at));
        case INT -> Integer.compare(left.getInt(at), right.getInt(at));
        case LONG -> Long.compare(left.getLong(at), right.getLong(at));
        case FLOAT ->
            Float.compare(
                left.getFloat(at) + 0, right.getFloat(at) + 0); // which makes -0 equal to 0
        case DOUBLE -> Double.compare(left.getDouble(at) + 0, right.getDouble(at) + 0);
        default -> Byte.compare(left.get(at), right.get(at));
      };
    }
  }
}
