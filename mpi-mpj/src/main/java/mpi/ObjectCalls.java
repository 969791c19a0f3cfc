package mpi;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jbtl.engine.Communicator;
import org.jbtl.engine.ErrorClass;
import org.jspecify.annotations.Nullable;

/** The collective calls on {@link MPI#OBJECT}. A rank's blocks are given by rank. */
record ObjectCalls(Communicator on) {
  static IntFunction<ObjectItems> even(
      @Nullable Object buffer, int offset, int count, Datatype type) {
    return rank -> new ObjectItems(buffer, offset + rank * count * type.Extent(), count, type);
  }

  static IntFunction<ObjectItems> varying(
      @Nullable Object buffer, int offset, int[] counts, int[] displacements, Datatype type) {
    return rank ->
        new ObjectItems(
            buffer,
            offset + VaryingBlocks.inElements(displacements[rank], type),
            counts[rank],
            type);
  }

  void broadcast(ObjectItems items, int root) {
    Object arrived =
        on.objectCollectives()
            .<@Nullable Object>broadcast(on.rank() == root ? items.read() : null, root);
    if (on.rank() != root) {
      items.write(arrived);
    }
  }

  void gather(ObjectItems own, IntFunction<ObjectItems> blocks, int root) {
    writeAll(on.objectCollectives().<Object>gather(own.read(), root), blocks);
  }

  void allGather(ObjectItems own, IntFunction<ObjectItems> blocks) {
    writeAll(on.objectCollectives().<Object>allGather(own.read()), blocks);
  }

  void scatter(IntFunction<ObjectItems> blocks, ObjectItems own, int root) {
    own.write(
        on.objectCollectives().<Object>scatter(on.rank() == root ? readAll(blocks) : null, root));
  }

  void allToAll(IntFunction<ObjectItems> sent, IntFunction<ObjectItems> received) {
    writeAll(on.objectCollectives().<Object>allToAll(readAll(sent)), received);
  }

  void reduce(ObjectItems own, ObjectItems result, Op op, int root) {
    Object combined = on.objectCollectives().<Object>reduce(own.read(), operatorOf(op, own), root);
    if (combined != null) {
      result.write(combined);
    }
  }

  /** Stores the items of the result from {@code first} on. */
  void allReduce(ObjectItems own, ObjectItems result, Op op, int first) {
    Object[] all =
        (Object[]) on.objectCollectives().<Object>allReduce(own.read(), operatorOf(op, own));
    int start = first * own.type().Size();
    result.write(Arrays.copyOfRange(all, start, start + result.length()));
  }

  void scan(ObjectItems own, ObjectItems result, Op op) {
    result.write(
        on.objectCollectives().<Object>allGather(own.read()).stream()
            .limit(on.rank() + 1L)
            .reduce(operatorOf(op, own))
            .orElseThrow());
  }

  /** The function gets arrays of the program's own class, laid out as its type says. */
  private static BinaryOperator<Object> operatorOf(Op op, ObjectItems shape) {
    User_function function = op.function;
    if (function == null) {
      throw new MPIException(
          ErrorClass.OP.error(
              "MPI." + op.operator + " is not defined for objects; use a User_function"));
    }
    return (left, right) -> {
      ObjectItems in = spread(left, shape);
      ObjectItems inOut = spread(right, shape);
      function.Call(
          Objects.requireNonNull(in.buffer()),
          0,
          Objects.requireNonNull(inOut.buffer()),
          0,
          shape.count(),
          shape.type());
      return inOut.read();
    };
  }

  private static ObjectItems spread(Object values, ObjectItems shape) {
    Object model = Objects.requireNonNull(shape.buffer());
    ObjectItems items =
        new ObjectItems(
            Array.newInstance(
                model.getClass().componentType(), Array.getLength(model) - shape.offset()),
            0,
            shape.count(),
            shape.type());
    items.write(values);
    return items;
  }

  private List<Object> readAll(IntFunction<ObjectItems> blocks) {
    return IntStream.range(0, on.group().size())
        .<Object>mapToObj(rank -> blocks.apply(rank).read())
        .toList();
  }

  private static void writeAll(@Nullable List<Object> arrived, IntFunction<ObjectItems> blocks) {
    for (int rank = 0; arrived != null && rank < arrived.size(); rank++) {
      blocks.apply(rank).write(arrived.get(rank));
    }
  }
}
