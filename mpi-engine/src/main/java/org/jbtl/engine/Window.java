package org.jbtl.engine;

import static org.jbtl.engine.MpiError.present;

import java.util.Objects;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.rma.Accesses;
import org.jbtl.engine.internal.rma.Epochs;
import org.jbtl.engine.internal.rma.Exposed;
import org.jbtl.engine.internal.rma.RmaAccess;
import org.jbtl.engine.internal.rma.RmaWindow;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator open to each other's puts, gets and accumulates. Sizes
 * count bytes.
 */
public final class Window {
  /** Where a window's memory comes from. */
  public enum Flavor {
    /** The buffer. */
    GIVEN,
    /** The buffer if it is large enough, or else the library. */
    ALLOCATED,
    /** {@link #attach}. */
    DYNAMIC
  }

  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;

  // The predefined attributes.
  private static final int BASE = 7;
  private static final int SIZE = 8;
  private static final int DISP_UNIT = 9;

  private final RmaWindow window;
  private final Worker worker;
  private final Epochs epochs;
  private final Accesses accesses;
  private final RequestScope scope;
  private final Attributes attributes;
  private final Hints hints;
  private final @Nullable Exposed exposed;
  private final long unit;
  private volatile String name = "";

  private Window(Communicator parent, @Nullable Exposed exposed, long unit, Hints hints) {
    boolean noLocks =
        Boolean.parseBoolean(Objects.requireNonNullElse(hints.get("no_locks"), "").strip());
    worker = parent.context.worker();
    worker.enter();
    try {
      window = new RmaWindow(parent.context, exposed, unit, !noLocks);
    } finally {
      worker.leave();
    }
    epochs = window.epochs();
    accesses = window.accesses();
    this.exposed = exposed;
    this.unit = unit;
    this.hints = hints;
    scope = new RequestScope(worker, new ErrorPolicy(parent.engine, ErrorPolicy.Handler.FATAL));
    attributes = new Attributes(parent.engine.attributeKeys(), AttributeKeys.Kind.WIN);
  }

  /**
   * Makes a window; every rank of {@code parent} calls it.
   *
   * @param flavor null is refused, on all ranks
   * @param unit what peers' displacements count
   */
  public static Window create(
      Communicator parent,
      @Nullable Flavor flavor,
      @Nullable Object base,
      long size,
      long unit,
      @Nullable Hints hints) {
    return parent.collectively(
        CollectiveKind.WINDOW_CREATE,
        () -> {
          if (parent.isInter()) {
            throw ErrorClass.COMM.error("a window needs an intracommunicator");
          }
          if (flavor == null) {
            throw ErrorClass.ARG.error("there is no such window flavor");
          }
          if (unit <= 0) {
            throw ErrorClass.DISP.error("the displacement unit is not positive: " + unit);
          }
          Exposed exposed =
              flavor == Flavor.DYNAMIC ? null : expose(base, size, flavor == Flavor.ALLOCATED);
          return new Window(parent, exposed, unit, Hints.copyOf(hints));
        });
  }

  public ErrorPolicy policy() {
    return scope.policy();
  }

  public ProcessGroup group() {
    return window.context().group();
  }

  public void attach(@Nullable Object base, long size) {
    scope.run(() -> window.attach(expose(present(base, "base"), size, false)));
  }

  public void detach(@Nullable Object base) {
    scope.run(() -> window.detach(viewOf(base)));
  }

  /** Returns the displacement by which peers reach attached memory. */
  public long displacementOf(@Nullable Object base) {
    return scope.ask(() -> window.displacementOf(viewOf(base)));
  }

  public void fence(int assertion) {
    worker.enter();
    try {
      epochs.fence(assertion);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void post(@Nullable ProcessGroup origins, int assertion) {
    worker.enter();
    try {
      epochs.post(ProcessGroup.present(origins), assertion);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void start(@Nullable ProcessGroup targets, int assertion) {
    worker.enter();
    try {
      epochs.start(ProcessGroup.present(targets), assertion);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void complete() {
    worker.enter();
    try {
      epochs.complete();
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Ends the epoch that {@link #post} opened if every origin has completed, and says whether. */
  public boolean endExposure(boolean wait) {
    worker.enter();
    try {
      return epochs.endExposure(wait);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void lock(int type, int rank, int assertion) {
    worker.enter();
    try {
      if (type != LOCK_SHARED && type != LOCK_EXCLUSIVE) {
        throw ErrorClass.LOCKTYPE.error("there is no lock type " + type);
      }
      if (rank != Operation.PROC_NULL) {
        epochs.lock(rank, type == LOCK_EXCLUSIVE, assertion);
      }
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void unlock(int rank) {
    worker.enter();
    try {
      if (rank != Operation.PROC_NULL) {
        epochs.unlock(rank);
      }
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void lockAll(int assertion) {
    worker.enter();
    try {
      epochs.lockAll(assertion);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void unlockAll() {
    worker.enter();
    try {
      epochs.unlockAll();
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Completes the accesses to a rank: at the target if {@code remotely}, and else only here. */
  public void flush(int rank, boolean remotely) {
    worker.enter();
    try {
      if (rank != Operation.PROC_NULL) {
        epochs.flush(rank, remotely);
      }
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void flushAll(boolean remotely) {
    worker.enter();
    try {
      epochs.flushAll(remotely);
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  public void sync() {
    worker.enter();
    try {
      epochs.sync();
    } catch (RuntimeException e) {
      throw policy().raise(e);
    } finally {
      worker.leave();
    }
  }

  /** Starts a put; {@code request} may be null. */
  public <R extends @Nullable RequestHandle> R put(
      @Nullable Object origin,
      long originOffset,
      long originCount,
      DataType originType,
      int rank,
      long displacement,
      long count,
      DataType type,
      R request) {
    worker.enter();
    RmaAccess access = null;
    try {
      TypeMap items = originType.committed();
      if (accesses.copyFlat(
          true,
          origin,
          originOffset,
          items.shortRun(originCount),
          rank,
          displacement,
          type.committed().shortRun(count))) {
        return completed(request);
      }
      access = worker.windowService().newAccess();
      items.bind(access.origin, origin, originOffset, originCount, false);
      return started(
          access, accesses.put(access, rank, displacement, count, type.committed()), request);
    } catch (RuntimeException e) {
      throw abandon(access, e);
    } finally {
      worker.leave();
    }
  }

  /** Starts a get; {@code request} may be null. */
  public <R extends @Nullable RequestHandle> R get(
      @Nullable Object origin,
      long originOffset,
      long originCount,
      DataType originType,
      int rank,
      long displacement,
      long count,
      DataType type,
      R request) {
    worker.enter();
    RmaAccess access = null;
    try {
      TypeMap items = originType.committed();
      if (accesses.copyFlat(
          false,
          origin,
          originOffset,
          items.shortRun(originCount),
          rank,
          displacement,
          type.committed().shortRun(count))) {
        return completed(request);
      }
      access = worker.windowService().newAccess();
      items.bind(access.result, origin, originOffset, originCount, true);
      return started(
          access, accesses.get(access, rank, displacement, count, type.committed()), request);
    } catch (RuntimeException e) {
      throw abandon(access, e);
    } finally {
      worker.leave();
    }
  }

  /** Combines data into a rank's memory, atomically; {@code request} may be null. */
  public <R extends @Nullable RequestHandle> R accumulate(
      @Nullable Object origin,
      long originOffset,
      long originCount,
      DataType originType,
      int rank,
      long displacement,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    worker.enter();
    RmaAccess access = null;
    try {
      if (originType.equals(type)
          && originCount == count
          && accesses.accumulateFlat(
              origin,
              originOffset,
              null,
              0,
              count,
              type.committed(),
              rank,
              displacement,
              op.forAccumulate(null, type))) {
        return completed(request);
      }
      access = worker.windowService().newAccess();
      bindOperand(access.origin, origin, originOffset, originCount, originType, false);
      int operation = op.forAccumulate(originType, type);
      return started(
          access,
          accesses.accumulate(
              access, rank, displacement, count, type.committed(), operation, false),
          request);
    } catch (RuntimeException e) {
      throw abandon(access, e);
    } finally {
      worker.leave();
    }
  }

  /** As {@link #accumulate}, and fetches what was there. */
  public <R extends @Nullable RequestHandle> R getAccumulate(
      @Nullable Object origin,
      long originOffset,
      long originCount,
      DataType originType,
      @Nullable Object result,
      long resultOffset,
      long resultCount,
      DataType resultType,
      int rank,
      long displacement,
      long count,
      DataType type,
      ReduceOp op,
      R request) {
    worker.enter();
    RmaAccess access = null;
    try {
      if (result != null
          && type.equals(originType)
          && type.equals(resultType)
          && originCount == count
          && resultCount == count
          && accesses.accumulateFlat(
              origin,
              originOffset,
              result,
              resultOffset,
              count,
              type.committed(),
              rank,
              displacement,
              op.forAccumulate(null, type))) {
        return completed(request);
      }
      access = worker.windowService().newAccess();
      boolean fetchOnly = op.ignoresOrigin();
      if (!fetchOnly) {
        bindOperand(access.origin, origin, originOffset, originCount, originType, false);
      }
      bindOperand(access.result, result, resultOffset, resultCount, resultType, true);
      int operation = op.forAccumulate(fetchOnly ? null : originType, type);
      return started(
          access,
          accesses.accumulate(access, rank, displacement, count, type.committed(), operation, true),
          request);
    } catch (RuntimeException e) {
      throw abandon(access, e);
    } finally {
      worker.leave();
    }
  }

  /** Stores one element if the target's equals the expected one, and fetches what was there. */
  public void compareAndSwap(
      @Nullable Object origin,
      long originOffset,
      @Nullable Object expected,
      long expectedOffset,
      @Nullable Object result,
      long resultOffset,
      DataType type,
      int rank,
      long displacement) {
    worker.enter();
    RmaAccess access = worker.windowService().newAccess();
    try {
      bindOperand(access.origin, origin, originOffset, 1, type, false);
      bindOperand(access.result, expected, expectedOffset, 1, type, false);
      Accesses.joinOperands(access);
      bindOperand(access.result, result, resultOffset, 1, type, true);
      var _ =
          accesses.accumulate(
              access, rank, displacement, 1, type.committed(), Reduction.COMPARE_AND_SWAP, true);
      access.release();
    } catch (RuntimeException e) {
      throw abandon(access, e);
    } finally {
      worker.leave();
    }
  }

  /**
   * Waits until every rank has called it, and closes the memory; see {@link #isFreed} if it fails.
   */
  public void free() {
    scope.run(window::free);
  }

  public boolean isFreed() {
    return window.isFreed();
  }

  /** Returns a copy of the hints. */
  public Hints hints() {
    return Hints.copyOf(hints);
  }

  public void addHints(@Nullable Hints more) {
    policy().run(() -> hints.addAll(more));
  }

  public String name() {
    return name;
  }

  public void setName(@Nullable String newName) {
    scope.run(
        () -> {
          name = Engine.fitName(newName);
          window.context().setName("window " + name);
        });
  }

  /**
   * Returns a copy of an attribute, or null. The predefined ones count bytes; the base of heap
   * memory is 0.
   */
  public @Nullable Object attribute(int key) {
    return switch (key) {
      case SIZE ->
          (Object)
              (exposed == null ? 0 : Math.clamp(exposed.declaredBytes(), 0, Integer.MAX_VALUE));
      case DISP_UNIT -> (Object) (int) unit;
      case BASE ->
          (Object)
              (exposed != null && exposed.memory().isNative() ? exposed.memory().address() : 0L);
      default -> policy().<@Nullable Object>ask(() -> attributes.get(key));
    };
  }

  public void setAttribute(int key, @Nullable Object value) {
    policy().run(() -> attributes.set(key, value));
  }

  public void deleteAttribute(int key) {
    policy().run(() -> attributes.delete(key));
  }

  private <R extends @Nullable RequestHandle> R started(
      RmaAccess access, boolean underWay, R request) {
    if (underWay && request != null) {
      scope.<RequestHandle>fill(request, access);
      return request;
    }
    access.release();
    return completed(request);
  }

  private <R extends @Nullable RequestHandle> R completed(R request) {
    if (request != null) {
      scope.<RequestHandle>fill(request, Operation.COMPLETED);
    }
    return request;
  }

  private RuntimeException abandon(@Nullable RmaAccess access, RuntimeException failure) {
    if (access != null) {
      access.release();
    }
    return policy().raise(failure);
  }

  /** Takes as many of the first {@code size} bytes as exist, or allocates them. */
  private static Exposed expose(@Nullable Object base, long size, boolean mayAllocate) {
    if (size < 0) {
      throw ErrorClass.SIZE.error("the size is negative: " + size);
    }
    Span all = viewOf(base == null ? new byte[0] : base);
    if (mayAllocate && size > all.size()) {
      return new Exposed(Span.of(SharedPool.allocate(size)), size, Element.BYTE);
    }
    if (all.isReadOnly()) {
      throw ErrorClass.BUFFER.error("a window needs a writable buffer; this one is read-only");
    }
    return new Exposed(all.wrap(all, 0, Math.min(size, all.size())), size, Element.heldBy(base));
  }

  private static Span viewOf(@Nullable Object base) {
    try {
      Span all = Span.of(present(base, "base"));
      all.retain().release();
      return all;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new MpiError(ErrorClass.BUFFER, String.valueOf(e.getMessage()), e);
    }
  }

  private static void bindOperand(
      Convertor into,
      @Nullable Object buffer,
      long offset,
      long count,
      DataType type,
      boolean writable) {
    if (count > 0) {
      type.committed().checkComputableIn(Element.heldBy(buffer));
    }
    type.committed().bind(into, buffer, offset, count, writable);
  }
}
