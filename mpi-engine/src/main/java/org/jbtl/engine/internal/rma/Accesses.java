package org.jbtl.engine.internal.rma;

import java.lang.foreign.Arena;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A window's puts, gets and accumulates. Puts and gets return once started. An accumulate reads,
 * combines and writes back under the target's lock before it returns, which makes accumulates
 * atomic and keeps each origin's in order.
 */
public final class Accesses {
  /** What a call names in the window: {@code count} items from a displacement of some rank. */
  public record Range(int rank, long displacement, long count, TypeMap type) {}

  private final Worker worker;
  private final Epochs epochs;
  private final WindowLocks locks;
  private final Staging.Pool stagingPool = new Staging.Pool();

  /** This rank's own part of the window; null if the window is dynamic. */
  private final @Nullable Span own;

  Accesses(Worker worker, Epochs epochs, WindowLocks locks, @Nullable Span own) {
    this.worker = worker;
    this.epochs = epochs;
    this.locks = locks;
    this.own = own;
  }

  public Operation put(Convertor origin, Range range) {
    Place place = locate(range, origin.size(), Long.MAX_VALUE);
    if (place == null) {
      return Operation.COMPLETED;
    }
    return RmaOperation.put(
        worker,
        movesDirectly(origin, place)
            ? origin.memory()
            : copyOf(origin, Span.of(Arena.ofAuto().allocate(origin.size()))),
        place);
  }

  public Operation get(Convertor origin, Range range) {
    Place place = locate(range, -1, origin.size());
    if (place == null) {
      return Operation.COMPLETED;
    }
    return movesDirectly(origin, place)
        ? RmaOperation.get(worker, origin.memory(), null, place)
        : RmaOperation.get(worker, Span.of(Arena.ofAuto().allocate(place.bytes())), origin, place);
  }

  /**
   * Combines {@code origin} into the range, and gives {@code result} what was there before.
   *
   * @param origin null to only fetch
   */
  public void accumulate(
      @Nullable Convertor origin, @Nullable Convertor result, Range range, Reduction reduction) {
    Place place =
        locate(
            range,
            origin == null ? -1 : origin.size(),
            result == null ? Long.MAX_VALUE : result.size());
    if (place == null) {
      return;
    }
    try (Staging staging = stagingPool.borrow()) {
      Span operand =
          origin == null
              ? null
              : origin.isContiguous()
                  ? TypeMap.retain(origin).memory()
                  : copyOf(origin, staging.take(origin.size()));
      update(
          place,
          result,
          staging,
          current -> {
            if (operand != null) {
              reduction.apply(operand, 0, current, 0, current, 0, place.bytes());
            }
            return operand != null;
          });
    } finally {
      release(origin);
    }
  }

  /**
   * Stores {@code origin} in one element if that equals {@code expected}, and fetches the old one.
   */
  public void compareAndSwap(Convertor origin, Convertor expected, Convertor result, Range range) {
    Place place = locate(range, origin.size(), result.size());
    if (place == null) {
      return;
    }
    try (Staging staging = stagingPool.borrow()) {
      Span replacement = copyOf(origin, staging.take(origin.size()));
      Span wanted = copyOf(expected, staging.take(expected.size()));
      update(
          place,
          result,
          staging,
          current -> {
            boolean equal = current.segment().mismatch(wanted.segment()) < 0;
            Span.copy(replacement, 0, current, 0, place.bytes());
            return equal;
          });
    }
  }

  private interface Change {
    /** Changes the target's bytes in place, and returns whether they are to be written back. */
    boolean apply(Span current);
  }

  private void update(Place place, @Nullable Convertor result, Staging staging, Change change) {
    place.type().checkComputableIn(place.held());
    Span current = staging.take(place.bytes());
    if (result == null) {
      updateLocked(place, current, null, change);
      return;
    }
    Span before = staging.take(place.bytes());
    TypeMap.retain(result);
    try {
      updateLocked(place, current, before, change);
      result.unpack(before, 0, place.bytes());
    } finally {
      release(result);
    }
  }

  private void updateLocked(Place place, Span current, @Nullable Span before, Change change) {
    locks.lockAccumulate(place.target());
    try {
      worker.await(RmaOperation.get(worker, current, null, place));
      if (before != null) {
        Span.copy(current, 0, before, 0, place.bytes());
      }
      if (change.apply(current)) {
        worker.await(RmaOperation.put(worker, current, place));
      }
    } finally {
      locks.unlockAccumulate(place.target());
    }
  }

  /**
   * Checks a range, and returns null if nothing is to be moved.
   *
   * @param given the bytes that the origin brings, or -1 if it brings none
   * @param room the bytes that the origin can take
   */
  private @Nullable Place locate(Range range, long given, long room) {
    if (range.count < 0) {
      throw ErrorClass.COUNT.error("the target count is negative: " + range.count);
    }
    if (range.rank == Operation.PROC_NULL) {
      return null;
    }
    Target target = epochs.admit(range.rank);
    TypeMap type = range.type;
    long named = Math.multiplyExact(range.count, type.size());
    long bytes = given < 0 ? named : given;
    if (bytes > named || bytes > room) {
      throw ErrorClass.TYPE.error(
          "the access would move "
              + bytes
              + " bytes into "
              + Math.min(named, room)
              + ": the counts and types disagree");
    }
    if (range.displacement < 0) {
      throw ErrorClass.DISP.error("the displacement is negative: " + range.displacement);
    }
    if (bytes == 0) {
      return null;
    }
    long offset = range.displacement * target.displacementUnit;
    Place place =
        own == null
            ? lookUp(target, offset, type, bytes)
            : new Place(target, target.memory, target.held, offset, type, bytes);
    long reach = (Math.ceilDiv(bytes, type.size()) - 1) * type.extent();
    long low = type.trueLowerBound() + Math.min(0, reach);
    long high = type.trueLowerBound() + type.trueExtent() + Math.max(0, reach);
    if (place == null || place.offset() + low < 0 || place.offset() + high > place.key().length()) {
      throw ErrorClass.RMA_RANGE.error(
          "bytes "
              + (offset + low)
              + " to "
              + (offset + high)
              + " lie outside "
              + (own == null
                  ? "the memory attached"
                  : "the window of " + target.memory.length() + " bytes")
              + " on rank "
              + range.rank);
    }
    return place;
  }

  private @Nullable Place lookUp(Target target, long displacement, TypeMap type, long bytes) {
    try (Staging staging = stagingPool.borrow()) {
      return Directory.find(worker, staging, target, displacement, type, bytes);
    }
  }

  /** Data goes through a copy if it has gaps, or may lie in the very memory that it goes to. */
  private boolean movesDirectly(Convertor origin, Place place) {
    boolean toSelf = place.target().endpoint.peer().equals(worker.family().btl().job().self());
    return origin.isContiguous() && !(toSelf && (own == null || own.overlaps(origin.memory())));
  }

  private static void release(@Nullable Convertor data) {
    if (data != null) {
      data.memory().release();
    }
  }

  private static Span copyOf(Convertor data, Span copy) {
    data.pack(copy, 0, data.size());
    return copy;
  }
}
