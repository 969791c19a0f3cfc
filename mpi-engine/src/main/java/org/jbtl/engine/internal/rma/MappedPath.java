package org.jbtl.engine.internal.rma;

import java.lang.foreign.Arena;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.Staging;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Predefined;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;

/** Accesses to memory that this process has mapped, which are over when their calls return. */
final class MappedPath {
  /** Less is combined element by element, with no convertors. */
  static final int SHORT_BYTES = 128;

  private final WindowLocks locks;
  private final Span view = new Span();
  private final Convertor there = new Convertor();
  private final Staging current = new Staging();
  private final Span operand = Span.of(Arena.ofAuto().allocate(2 * SHORT_BYTES, Long.BYTES));

  MappedPath(WindowLocks locks) {
    this.locks = locks;
  }

  void put(RmaAccess access, long address) {
    Convertor target = bind(access, address);
    target.unpack(packedOrigin(access), 0, access.bytes);
  }

  void get(RmaAccess access, long address) {
    Convertor target = bind(access, address);
    access.result.unpack(
        target.isContiguous() && !target.memory().overlaps(access.result.memory())
            ? target.memory()
            : copyOf(target, access.bytes, current),
        0,
        access.bytes);
    current.trim();
  }

  /** Returns false, with nothing done, unless the target's memory and its lock are mapped. */
  boolean accumulate(RmaAccess access, Predefined reduction, boolean fetches) {
    Target target = access.target();
    if (target.endpoint.mappedAddress(access.key) == 0) {
      return false;
    }
    long lock = locks.lockAccumulate(target, access);
    if (lock == 0) {
      return false;
    }
    try {
      // Asked again, since the wait for the lock may have made progress.
      long address = target.endpoint.mappedAddress(access.key);
      if (address != 0) {
        combine(access, bind(access, address), reduction, fetches);
      }
      return address != 0;
    } finally {
      WindowLocks.unlockAccumulate(lock);
    }
  }

  /** Returns where the operand of {@link #accumulateShort} is to be put. */
  long shortOperand() {
    return operand.address();
  }

  /**
   * Combines a few bytes and leaves the old ones at {@link #shortResult}; or returns false, if the
   * lock is not to be had at once.
   */
  boolean accumulateShort(Target target, long address, int bytes, Predefined reduction) {
    long control = target.endpoint.mappedAddress(target.control);
    long lock = control + WindowLocks.ACCUMULATE;
    if (control == 0 || !WindowLocks.tryLockAccumulate(lock)) {
      return false;
    }
    Raw.copy(address, shortResult(), bytes);
    reduction.applyAt(shortOperand(), address, address, bytes);
    WindowLocks.unlockAccumulate(lock);
    return true;
  }

  long shortResult() {
    return operand.address() + SHORT_BYTES;
  }

  private void combine(RmaAccess access, Convertor target, Predefined reduction, boolean fetches) {
    long bytes = access.bytes;
    Span left = reduction.isNoOp() ? view : packedOrigin(access);
    boolean inPlace =
        target.isContiguous() && !(fetches && target.memory().overlaps(access.result.memory()));
    Span values = inPlace ? target.memory() : copyOf(target, bytes, current);
    if (fetches) {
      access.result.unpack(values, 0, bytes);
    }
    if (!reduction.isNoOp()) {
      reduction.apply(left, 0, values, 0, values, 0, bytes);
      if (!inPlace) {
        target.seek(0).unpack(values, 0, bytes);
      }
    }
    current.trim();
  }

  private Convertor bind(RmaAccess access, long address) {
    TypeMap type = access.type;
    view.wrapAddress(address, access.key.length());
    return type.isDense()
        ? there.prepare(view, access.offset, access.bytes)
        : there.prepare(
            view,
            access.offset,
            type.layout(),
            Math.ceilDiv(access.bytes, type.size()),
            type.extent());
  }

  /** The data goes through a copy if it has gaps, or if the access could change it. */
  private Span packedOrigin(RmaAccess access) {
    Span memory = access.origin.memory();
    return access.origin.isContiguous()
            && !memory.overlaps(there.memory())
            && !memory.overlaps(access.result.memory())
        ? memory
        : copyOf(access.origin, access.origin.size(), access.staging);
  }

  static Span copyOf(Convertor data, long bytes, Staging staging) {
    Span copy = staging.take(bytes);
    data.pack(copy, 0, bytes);
    return copy;
  }
}
