package org.jbtl.engine.internal.rma;

import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A window's puts, gets and accumulates, each by the best path to its target: loads and stores if
 * the memory is mapped here, the transport's own transfer if it has one, or else a request to the
 * target. All accumulates to a rank take its accumulate lock, whoever applies them.
 */
public final class Accesses {
  private final Worker worker;
  private final Epochs epochs;
  private final Completions completions;
  private final MappedPath mapped;
  private final TransferPath transfers;
  private final MessagePath messages;

  /** This rank's own part of the window; null if the window is dynamic. */
  private final @Nullable Span own;

  Accesses(
      Worker worker,
      Epochs epochs,
      Completions completions,
      MappedPath mapped,
      TransferPath transfers,
      MessagePath messages,
      @Nullable Span own) {
    this.worker = worker;
    this.epochs = epochs;
    this.completions = completions;
    this.mapped = mapped;
    this.transfers = transfers;
    this.messages = messages;
    this.own = own;
  }

  /**
   * The first step of a put or get: copies between flat memory and a mapped target. Returns false,
   * with nothing done, for anything else. The lengths are as from {@link TypeMap#shortRun}.
   */
  public boolean copyFlat(
      boolean putting,
      @Nullable Object buffer,
      long offset,
      long bytes,
      int rank,
      long displacement,
      long targetBytes) {
    long address = bytes == targetBytes ? mappedRun(epochs.admitted(rank), displacement, bytes) : 0;
    long flat = address == 0 ? FlatMemory.NONE : FlatMemory.locate(buffer, offset, bytes, !putting);
    if (flat == FlatMemory.NONE) {
      return false;
    }
    if (putting) {
      FlatMemory.read(buffer, flat, address, (int) bytes);
      return true;
    }
    return FlatMemory.write(buffer, flat, address, (int) bytes);
  }

  /**
   * The first step of an accumulate, as {@link #copyFlat} is of a put: a few items of one type on
   * all sides. {@code result} is null unless they are fetched.
   */
  public boolean accumulateFlat(
      @Nullable Object origin,
      long originOffset,
      @Nullable Object result,
      long resultOffset,
      long count,
      TypeMap type,
      int rank,
      long displacement,
      int operation) {
    long bytes = type.shortRun(count);
    Target target = epochs.admitted(rank);
    long address = bytes > MappedPath.SHORT_BYTES ? 0 : mappedRun(target, displacement, bytes);
    if (address == 0
        || target == null
        || !type.isComputableIn(target.held)
        || !type.isComputableIn(Element.heldBy(origin))
        || !type.isComputableIn(Element.heldBy(result))) {
      return false;
    }
    long from = FlatMemory.locate(origin, originOffset, bytes, false);
    long to = result == null ? from : FlatMemory.locate(result, resultOffset, bytes, true);
    if (from == FlatMemory.NONE || to == FlatMemory.NONE) {
      return false;
    }
    FlatMemory.read(origin, from, mapped.shortOperand(), (int) bytes);
    return mapped.accumulateShort(target, address, (int) bytes, Reduction.withCode(operation))
        && (result == null || FlatMemory.write(result, to, mapped.shortResult(), (int) bytes));
  }

  /**
   * Returns where some bytes of a target's memory are mapped, or 0 if they are not, or do not
   * exist.
   */
  private long mappedRun(@Nullable Target target, long displacement, long bytes) {
    if (target == null
        || own == null
        || bytes <= 0
        || displacement < 0
        || displacement > Integer.MAX_VALUE) {
      return 0;
    }
    long at = displacement * target.displacementUnit;
    long base =
        at < 0 || at > target.memory.length() - bytes
            ? 0
            : target.endpoint.mappedAddress(target.memory);
    return base == 0 ? 0 : base + at;
  }

  /** Starts a put of the access's {@code origin}, and returns whether it has yet to finish. */
  public boolean put(RmaAccess access, int rank, long displacement, long count, TypeMap type) {
    if (!locate(access, rank, displacement, count, type, access.origin.size(), Long.MAX_VALUE)) {
      return false;
    }
    long address = access.target().endpoint.mappedAddress(access.key);
    if (address != 0) {
      mapped.put(access, address);
      return false;
    }
    boolean transfer = suitsTransfer(access);
    if ((transfer && !access.origin.isContiguous()) || mayBeOwn(access, access.origin)) {
      stageOrigin(access);
    }
    completions.activate(access.target());
    if (transfer) {
      transfers.move(access, Transfer.Kind.PUT, access.origin.memory());
    } else {
      messages.send(access, RmaWire.PUT, false);
    }
    return true;
  }

  /** Starts a get into the access's {@code result}, and returns whether it has yet to finish. */
  public boolean get(RmaAccess access, int rank, long displacement, long count, TypeMap type) {
    if (!locate(access, rank, displacement, count, type, -1, access.result.size())) {
      return false;
    }
    long address = access.target().endpoint.mappedAddress(access.key);
    if (address != 0) {
      mapped.get(access, address);
      return false;
    }
    boolean transfer = suitsTransfer(access);
    if ((transfer && !access.result.isContiguous()) || mayBeOwn(access, access.result)) {
      access.landing = access.staging.take(access.bytes);
    }
    completions.activate(access.target());
    if (transfer) {
      transfers.move(
          access,
          Transfer.Kind.GET,
          Objects.requireNonNullElse(access.landing, access.result.memory()));
    } else {
      messages.send(access, RmaWire.GET, true);
    }
    return true;
  }

  /**
   * Starts to combine the access's {@code origin} into the target, and returns whether it has yet
   * to finish.
   *
   * @param operation a code of {@link Reduction}'s
   * @param fetches whether {@code result} gets what was there before
   */
  public boolean accumulate(
      RmaAccess access,
      int rank,
      long displacement,
      long count,
      TypeMap type,
      int operation,
      boolean fetches) {
    Predefined reduction = Reduction.withCode(operation);
    long given =
        operation == Reduction.COMPARE_AND_SWAP || (fetches && reduction.isNoOp())
            ? -1
            : access.origin.size();
    if (!locate(
        access,
        rank,
        displacement,
        count,
        type,
        given,
        fetches ? access.result.size() : Long.MAX_VALUE)) {
      return false;
    }
    type.checkComputableIn(access.held);
    if (mapped.accumulate(access, reduction, fetches)) {
      return false;
    }
    if (access.origin.memory().overlaps(access.result.memory())
        || mayBeOwn(access, access.origin)) {
      stageOrigin(access);
    }
    completions.activate(access.target());
    if (!fetches || !access.target().takesAtomics || !transfers.tryAccumulate(access, operation)) {
      transfers.awaitAtomic(access);
      messages.send(access, operation, fetches);
    }
    return true;
  }

  /**
   * Makes the access's {@code origin} the operand of a compare-and-swap; {@code result} holds what
   * is expected.
   */
  public static void joinOperands(RmaAccess access) {
    long bytes = access.origin.size();
    Span both = access.operands.take(2 * bytes);
    access.origin.pack(both, 0, bytes);
    access.result.pack(both, bytes, bytes);
    access.origin.prepare(both);
  }

  /**
   * Checks a range, and returns false if nothing is to be moved.
   *
   * @param given the bytes that the origin brings, or -1 if the range decides
   * @param room the bytes that the origin can take
   */
  private boolean locate(
      RmaAccess access,
      int rank,
      long displacement,
      long count,
      TypeMap type,
      long given,
      long room) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("the target count is negative: " + count);
    }
    if (rank == Operation.PROC_NULL) {
      return false;
    }
    Target target = epochs.admit(rank);
    long named = Math.multiplyExact(count, type.size());
    long bytes = given < 0 ? named : given;
    if (bytes > named || bytes > room) {
      throw ErrorClass.TYPE.error(
          "the access would move "
              + bytes
              + " bytes into "
              + Math.min(named, room)
              + ": the counts and types disagree");
    }
    if (displacement < 0) {
      throw ErrorClass.DISP.error("the displacement is negative: " + displacement);
    }
    if (bytes == 0) {
      return false;
    }
    long offset = displacement * target.displacementUnit;
    access.locate(target, target.memory, offset, type, bytes);
    access.held = target.held;
    boolean found = own != null || Directory.find(worker, transfers, access);
    long reach = type.isDense() ? 0 : (Math.ceilDiv(bytes, type.size()) - 1) * type.extent();
    long low = type.trueLowerBound() + Math.min(0, reach);
    long high =
        type.isDense() ? bytes : type.trueLowerBound() + type.trueExtent() + Math.max(0, reach);
    if (!found || access.offset + low < 0 || access.offset + high > access.key.length()) {
      throw outside(target, offset + low, offset + high);
    }
    TypeMap.retain(access.origin);
    TypeMap.retain(access.result);
    return true;
  }

  private MpiError outside(Target target, long from, long to) {
    return ErrorClass.RMA_RANGE.error(
        "bytes "
            + from
            + " to "
            + to
            + " lie outside "
            + (own == null
                ? "the memory attached"
                : "the window of " + target.memory.length() + " bytes")
            + " on rank "
            + target.rank);
  }

  /**
   * With no help from the hardware, only long data gains by a transfer, which is sent from where it
   * lies.
   */
  private static boolean suitsTransfer(RmaAccess access) {
    TypeMap type = access.type;
    boolean oneRun =
        type.layout().isContiguous()
            && (access.bytes <= type.size() || type.extent() == type.size());
    return oneRun && (access.key.isExposed() || access.bytes > MessagePath.room(access.target()));
  }

  /** Returns whether data may lie in the very memory that the access names. */
  private boolean mayBeOwn(RmaAccess access, Convertor data) {
    return access.target().rank == epochs.ownRank() && (own == null || own.overlaps(data.memory()));
  }

  private static void stageOrigin(RmaAccess access) {
    access.origin.prepare(MappedPath.copyOf(access.origin, access.origin.size(), access.staging));
  }
}
