package org.jbtl.mpi.internal.rma;

import java.util.Objects;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Layout;
import org.jbtl.btl.Transfer;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One put, get or atomic operation on a window, made of as many transfers as its runs need. */
final class Movement extends Operation implements Completion, Layout.RunVisitor {
  private final Engine engine;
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

  private Movement(Engine engine, Place place, Span local, Transfer.Kind kind) {
    this.engine = engine;
    this.place = place;
    this.local = local.retain();
    this.kind = kind;
    place.target().unfinished++;
  }

  static Movement put(Engine engine, Span source, Place place) {
    return new Movement(engine, place, source, Transfer.Kind.PUT).moveRuns();
  }

  /** Gets into {@code packed}, and from there into {@code scatterTo} if that is given. */
  static Movement get(Engine engine, Span packed, @Nullable Convertor scatterTo, Place place) {
    if (scatterTo != null) {
      TypeMap.retain(scatterTo);
    }
    Movement movement = new Movement(engine, place, packed, Transfer.Kind.GET);
    movement.scatterTo = scatterTo;
    return movement.moveRuns();
  }

  static Movement atomic(
      Engine engine, Span fetched, Place word, AtomicOperation what, long value, long expected) {
    Movement movement = new Movement(engine, word, fetched, Transfer.Kind.ATOMIC);
    movement
        .takeTransfer()
        .addLocal(fetched)
        .addRemote(word.key(), word.offset(), word.bytes())
        .atomic(what, value, expected, movement);
    return movement;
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

  private Movement moveRuns() {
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
    engine.awaitUntil(
        () -> {
          taken[0] = place.target().endpoint.newTransfer();
          return taken[0] != null;
        },
        this::describe);
    return Objects.requireNonNull(taken[0]);
  }
}
