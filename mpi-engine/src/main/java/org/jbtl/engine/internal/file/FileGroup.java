package org.jbtl.engine.internal.file;

import java.util.function.Supplier;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.comm.Contexts;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;

/** The ranks that have a file open, and their ways to agree. */
public final class FileGroup {
  static final Runnable NOTHING = () -> {};

  private final Context own;

  private FileGroup(Context own) {
    this.own = own;
  }

  /** Collective: returns the ranks of {@code parent}, with messages kept apart from its own. */
  public static FileGroup of(Context parent, String fileName) {
    if (parent.isInter()) {
      throw ErrorClass.COMM.error("a file needs an intracommunicator");
    }
    return new FileGroup(parent)
        .collectively(CollectiveKind.FILE_OPEN, () -> duplicate(parent, fileName));
  }

  private static FileGroup duplicate(Context parent, String fileName) {
    Context own = Contexts.duplicate(parent);
    own.setName("file " + fileName);
    return new FileGroup(own);
  }

  Worker worker() {
    return own.worker();
  }

  /** Runs all the exchanges of one collective call, which counts once however it ends. */
  <T> T collectively(CollectiveKind kind, Supplier<T> call) {
    own.team().beginCall(kind);
    try {
      return call.get();
    } finally {
      own.team().endCall();
    }
  }

  void free() {
    own.free();
  }

  int rank() {
    return own.rank();
  }

  boolean isFirst() {
    return own.rank() == 0;
  }

  ProcessGroup processes() {
    return own.group();
  }

  SharedPointer newSharedPointer() {
    return new SharedPointer(own.pointToPoint().forCollectives(), own.rank());
  }

  void barrier() {
    InternalCollectives.barrier(own.team());
  }

  long[] allGather(long... values) {
    return InternalCollectives.allGather(own.team(), values);
  }

  int size() {
    return own.size();
  }

  long least(long value) {
    return InternalCollectives.allReduce(own.team(), value, Operator.MIN);
  }

  /** Gives each rank one number, and returns each rank's for this one. */
  int[] allToAll(int[] numbers) {
    return InternalCollectives.allToAll(own.team(), numbers);
  }

  void allToAll(Span sent, int[] sentBytes, Span received, int[] receivedBytes) {
    InternalCollectives.allToAll(
        own.team(), sent, sentBytes, received, receivedBytes, TypeMap.BYTES);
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
