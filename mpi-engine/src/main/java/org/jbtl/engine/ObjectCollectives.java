package org.jbtl.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.Team;
import org.jbtl.engine.internal.object.Parcel;
import org.jbtl.engine.internal.object.ParcelExchange;
import org.jspecify.annotations.Nullable;

/**
 * An intracommunicator's blocking collective calls on serialisable objects. Results are copies,
 * except that the root of a broadcast keeps its own.
 *
 * <p>An object that cannot be serialised, or an operator that throws, is an error on that rank and
 * on those that need its result. Objects are opened only when all have moved, so a failure to open
 * one is an error on that rank alone.
 */
@SuppressWarnings({
  "unchecked",
  "TypeParameterUnusedInFormals"
}) // all ranks give objects of one type
public final class ObjectCollectives {
  private final Communicator owner;

  ObjectCollectives(Communicator owner) {
    this.owner = owner;
  }

  public <T extends @Nullable Object> T broadcast(T value, int root) {
    return call(
        CollectiveKind.BCAST_OBJECT,
        root,
        exchange -> {
          if (owner.rank() != root) {
            return open(exchange.broadcast(null));
          }
          var _ = exchange.broadcast(Parcel.of(value, true)).checked("");
          return value;
        });
  }

  /** Returns null except at the root. */
  public <T extends @Nullable Object> @Nullable List<T> gather(T value, int root) {
    return this.<@Nullable List<T>>call(
        CollectiveKind.GATHER_OBJECTS,
        root,
        exchange -> {
          Parcel own = Parcel.of(value, true);
          List<Parcel> all = exchange.gather(own);
          var _ = own.checked("");
          return owner.rank() == root ? openAll(all) : null;
        });
  }

  public <T extends @Nullable Object> List<T> allGather(T value) {
    return call(
        CollectiveKind.ALL_GATHER_OBJECTS,
        0,
        exchange -> {
          List<Parcel> all = exchange.gather(Parcel.of(value, true));
          return openAll(
              IntStream.range(0, size())
                  .mapToObj(rank -> exchange.broadcast(all.isEmpty() ? null : all.get(rank)))
                  .toList());
        });
  }

  public <T extends @Nullable Object> T scatter(@Nullable List<? extends T> values, int root) {
    return call(
        CollectiveKind.SCATTER_OBJECTS,
        root,
        exchange -> {
          if (owner.rank() != root) {
            return open(exchange.receive(root));
          }
          List<Parcel> parcels = oneForEach(values);
          for (int rank = 0; rank < size(); rank++) {
            if (rank != root) {
              exchange.send(parcels.get(rank), rank);
            }
          }
          parcels.forEach(parcel -> parcel.checked(""));
          return open(parcels.get(root).copy());
        });
  }

  public <T extends @Nullable Object> List<T> allToAll(@Nullable List<? extends T> values) {
    return call(
        CollectiveKind.ALL_TO_ALL_OBJECTS,
        0,
        exchange -> {
          List<Parcel> parcels = oneForEach(values);
          List<Parcel> arrived =
              IntStream.range(0, size())
                  .mapToObj(rank -> exchange.swap(parcels.get(rank), rank))
                  .toList();
          parcels.forEach(parcel -> parcel.checked(""));
          return openAll(arrived);
        });
  }

  /**
   * Combines the objects in rank order, and returns null except at the root. The operator gets
   * copies.
   */
  public <T extends @Nullable Object> @Nullable T reduce(
      T value, @Nullable BinaryOperator<T> operator, int root) {
    return this.<@Nullable T>call(
        CollectiveKind.REDUCE_OBJECTS,
        root,
        exchange -> {
          Parcel partial = reduceToFirst(exchange, value, operator);
          if (owner.rank() == 0 && root != 0) {
            exchange.send(partial, root);
          }
          if (owner.rank() == root) {
            return open(root == 0 ? partial.copy() : exchange.receive(0));
          }
          var _ = partial.checked("");
          return null;
        });
  }

  public <T extends @Nullable Object> T allReduce(T value, @Nullable BinaryOperator<T> operator) {
    return call(
        CollectiveKind.ALL_REDUCE_OBJECTS,
        0,
        exchange -> {
          Parcel partial = reduceToFirst(exchange, value, operator);
          return open(exchange.broadcast(owner.rank() == 0 ? partial.copy() : null));
        });
  }

  /** Returns what this rank and those below it in a binomial tree come to. */
  private <T extends @Nullable Object> Parcel reduceToFirst(
      ParcelExchange exchange, T value, @Nullable BinaryOperator<T> operator) {
    int rank = owner.rank();
    List<Parcel> operands = new ArrayList<>(List.of(Parcel.of(value, true)));
    for (int distance = 1; (rank & distance) == 0 && rank + distance < size(); distance <<= 1) {
      operands.add(exchange.receive(rank + distance));
    }
    Parcel partial = operands.size() == 1 ? operands.getFirst() : combine(operands, operator);
    if (rank > 0) {
      exchange.send(partial, rank & (rank - 1));
    }
    return partial;
  }

  private static <T extends @Nullable Object> Parcel combine(
      List<Parcel> operands, @Nullable BinaryOperator<T> operator) {
    try {
      T result = open(operands.getFirst().copy());
      for (Parcel next : operands.subList(1, operands.size())) {
        result = MpiError.present(operator, "op").apply(result, open(next));
      }
      return Parcel.of(result, true);
    } catch (RuntimeException e) {
      return Parcel.ofFailure(
          e instanceof MpiError known ? known : ErrorClass.OP.error("the operator failed: " + e));
    }
  }

  private List<Parcel> oneForEach(@Nullable List<? extends @Nullable Object> values) {
    if (values == null || values.size() != size()) {
      return Collections.nCopies(
          size(),
          Parcel.ofFailure(
              ErrorClass.COUNT.error(
                  "the call needs one object for each of "
                      + size()
                      + " ranks, but the list "
                      + (values == null ? "is null" : "holds " + values.size()))));
    }
    List<Parcel> parcels = new ArrayList<>();
    for (Object value : values) {
      parcels.add(Parcel.of(value, true));
    }
    return parcels;
  }

  private <T extends @Nullable Object> T call(
      CollectiveKind kind, int root, Function<ParcelExchange, T> body) {
    return owner.collectively(
        kind,
        () -> {
          Team team = owner.context.team();
          var _ = team.isRoot(root);
          return body.apply(new ParcelExchange(team, root));
        });
  }

  private int size() {
    return owner.group().size();
  }

  private static <T extends @Nullable Object> List<T> openAll(List<Parcel> parcels) {
    List<T> values = new ArrayList<>();
    for (Parcel parcel : parcels) {
      values.add(open(parcel));
    }
    return values;
  }

  @SuppressWarnings("NullAway") // it is null only if a rank has given null
  private static <T extends @Nullable Object> T open(Parcel parcel) {
    return (T) parcel.open();
  }
}
