package org.jbtl.engine.internal.object;

import java.util.ArrayDeque;
import java.util.Objects;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.p2p.Channel;
import org.jspecify.annotations.Nullable;

/** The messages of one object: first its {@link ObjectEnvelope}, and then its parts. */
abstract class ObjectTransfer extends PolledOperation {
  final Channel parts;
  private final ArrayDeque<Operation> pending = new ArrayDeque<>(2);
  private @Nullable MpiError problem;

  ObjectTransfer(Channel parts) {
    this.parts = parts;
  }

  @Override
  public final String describe() {
    return "an object that needs " + pending.getFirst().describe();
  }

  @Override
  public final void tryComplete() {
    if (!pending.isEmpty()) {
      oldest().tryComplete();
      advance();
    }
  }

  @Override
  protected final boolean isTimed() {
    return false;
  }

  @Override
  protected final void advance() {
    while (!pending.isEmpty() && pending.getFirst().isDone()) {
      Operation done = pending.removeFirst();
      note(done.error());
      try {
        onDone(done);
      } catch (RuntimeException e) {
        note(MpiError.from(e));
      }
      done.release();
    }
    if (pending.isEmpty() && problem == null) {
      finish();
    } else if (pending.isEmpty()) {
      fail(Objects.requireNonNull(problem));
    }
  }

  /** Follows the end of each message, in the order in which they were added. */
  void onDone(Operation message) {}

  final void add(Operation message) {
    pending.addLast(message);
  }

  final Operation oldest() {
    return pending.getFirst();
  }

  final void note(@Nullable MpiError failure) {
    problem = problem == null ? failure : problem;
  }
}
