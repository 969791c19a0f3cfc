package org.jbtl.mpi.internal.file;

import java.util.function.Supplier;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jspecify.annotations.Nullable;

/** The ranks that have a file open, and their ways to agree. Takes the engine's lock itself. */
public final class Members {
  static final Runnable NOTHING = () -> {};

  private final Communicator own;
  private final Engine engine;

  private Members(Communicator own) {
    this.own = own;
    engine = own.engine();
  }

  /** Collective: returns the ranks of {@code parent}, with messages kept apart from its own. */
  public static Members of(@Nullable Communicator parent, String fileName) {
    if (parent == null || parent.isInter()) {
      throw ErrorClass.COMM.error("a file needs an intracommunicator that is not null or freed");
    }
    return new Members(parent)
        .collectively(Collective.FILE_OPEN, () -> duplicate(parent, fileName));
  }

  private static Members duplicate(Communicator parent, String fileName) {
    parent.engine().enter();
    try {
      Communicator own = Communicators.duplicate(parent);
      own.setName("file " + fileName);
      return new Members(own);
    } finally {
      parent.engine().leave();
    }
  }

  Engine engine() {
    return engine;
  }

  /** Runs all the exchanges of one collective call, which counts once however it ends. */
  <T> T collectively(Collective kind, Supplier<T> call) {
    engine.enter();
    try {
      own.team().beginCall(kind);
    } finally {
      engine.leave();
    }
    try {
      return call.get();
    } finally {
      engine.enter();
      own.team().endCall();
      engine.leave();
    }
  }

  void free() {
    engine.enter();
    own.free();
    engine.leave();
  }

  int rank() {
    return own.rank();
  }

  boolean isFirst() {
    return own.rank() == 0;
  }

  int[] processes() {
    return own.group();
  }

  SharedPointer newSharedPointer() {
    return new SharedPointer(own.pointToPoint().forCollectives(), own.rank());
  }

  /** Lets messages move, since a rank that only calls its file may hold up others. */
  void progress() {
    engine.enter();
    try {
      engine.progress();
    } finally {
      engine.leave();
    }
  }

  void barrier() {
    engine.enter();
    try {
      Collectives.barrier(own.team());
    } finally {
      engine.leave();
    }
  }

  long[] allGather(long value) {
    engine.enter();
    try {
      return Collectives.allGather(own.team(), value);
    } finally {
      engine.leave();
    }
  }

  /** Fails on every rank unless all give the same value. */
  void checkSame(long value, String what) {
    long[] values = allGather(value);
    for (int rank = 0; rank < values.length; rank++) {
      if (values[rank] != value) {
        throw ErrorClass.NOT_SAME.error(
            "the %s differs between ranks: %d here, %d on rank %d"
                .formatted(what, value, values[rank], rank));
      }
    }
  }

  /** Returns once every rank has run its step, and fails everywhere if any step did. */
  void together(Runnable step) {
    MpiError failure = null;
    try {
      step.run();
    } catch (RuntimeException e) {
      failure = MpiError.from(e);
    }
    long[] classes = allGather(failure == null ? 0 : failure.errorClass().code());
    if (failure != null) {
      throw failure;
    }
    for (int rank = 0; rank < classes.length; rank++) {
      if (classes[rank] != 0) {
        throw ErrorClass.of((int) classes[rank])
            .error("the call failed on rank " + rank + ", for " + own.name());
      }
    }
  }

  /** As {@link #together}, with a step that only rank 0 runs. */
  void onFirst(Runnable step) {
    together(isFirst() ? step : NOTHING);
  }
}
