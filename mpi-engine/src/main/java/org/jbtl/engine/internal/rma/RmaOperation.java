package org.jbtl.engine.internal.rma;

import java.util.Objects;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Layout;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One put, get or atomic operation on a window, made of as many transfers as its runs need. */
final class RmaOperation extends Operation implements Completion, Layout.RunVisitor {
  private final Worker worker;
  private final Place place;
  private final Span local;
  private final Transfer.Kind kind;
  private @Nullable Convertor scatterTo;
  private @Nullable Transfer filling;
  private @Nullable MpiError problem;
  private long launched;
  private long gathered;

  /** Counts the transfers in flight, and one more until the last has been started. */
  private int unfinished = 1;

  private RmaOperation(Worker worker, Place place, Span local, Transfer.Kind kind) {
    this.worker = worker;
    this.place = place;
    this.local = local.retain();
    this.kind = kind;
    place.target().unfinished++;
  }

  static RmaOperation put(Worker worker, Span source, Place place) {
    return new RmaOperation(worker, place, source, Transfer.Kind.PUT).moveRuns();
  }

  /** Gets into {@code packed}, and from there into {@code scatterTo} if that is given. */
  static RmaOperation get(Worker worker, Span packed, @Nullable Convertor scatterTo, Place place) {
    if (scatterTo != null) {
      TypeMap.retain(scatterTo);
    }
    RmaOperation operation = new RmaOperation(worker, place, packed, Transfer.Kind.GET);
    operation.scatterTo = scatterTo;
    return operation.moveRuns();
  }

  static RmaOperation atomic(
      Worker worker, Span fetched, Place word, AtomicOperation what, long value, long expected) {
    RmaOperation operation = new RmaOperation(worker, word, fetched, Transfer.Kind.ATOMIC);
    operation
        .takeTransfer()
        .addLocal(fetched)
        .addRemote(word.key(), word.offset(), word.bytes())
        .atomic(what, value, expected, operation);
    return operation;
  }

  @Override
  public void visit(long offset, long length) {
    if (filling == null) {
      filling = takeTransfer();
    }
    filling.addRemote(place.key(), offset, length);
    gathered += length;
    if (filling.remoteCount() == Transfer.MAX_RANGES || gathered == place.bytes()) {
      Transfer full = filling.addLocal(local, launched, gathered - launched);
      filling = null;
      launched = gathered;
      unfinished++;
      if (kind == Transfer.Kind.PUT) {
        full.put(this);
      } else {
        full.get(this);
      }
    }
  }

  @Override
  public void onComplete(@Nullable BtlException failure) {
    if (failure != null && problem == null) {
      problem = MpiError.from(failure);
    }
    if (--unfinished > 0) {
      return;
    }
    Target target = place.target();
    target.unfinished--;
    local.release();
    if (scatterTo != null) {
      scatter(scatterTo);
    }
    if (problem == null) {
      finish();
    } else {
      target.failure = Objects.requireNonNullElse(target.failure, problem);
      fail(problem);
    }
  }

  @Override
  public String describe() {
    return "a one-sided " + kind + " of " + place.bytes() + " bytes on " + place.target().endpoint;
  }

  private RmaOperation moveRuns() {
    try {
      place
          .type()
          .layout()
          .forEachRun(place.offset(), place.type().extent(), 0, place.bytes(), this);
    } finally {
      onComplete(null);
    }
    return this;
  }

  private void scatter(Convertor destination) {
    try {
      if (problem == null) {
        destination.unpack(local, 0, place.bytes());
      }
    } catch (IllegalStateException refusedByDevice) {
      problem = MpiError.from(refusedByDevice);
    } finally {
      destination.memory().release();
    }
  }

  private Transfer takeTransfer() {
    Transfer transfer = place.target().endpoint.newTransfer();
    if (transfer != null) {
      return transfer;
    }
    @Nullable Transfer[] taken = {null};
    worker.awaitUntil(
        () -> {
          taken[0] = place.target().endpoint.newTransfer();
          return taken[0] != null;
        },
        this::describe);
    return Objects.requireNonNull(taken[0]);
  }
}
