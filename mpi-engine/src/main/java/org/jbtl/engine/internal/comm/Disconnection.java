package org.jbtl.engine.internal.comm;

import org.jbtl.engine.internal.ContextIds;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.Worker;
import org.jspecify.annotations.Nullable;

/**
 * Closes the transports of connected groups once every process has freed all that uses them. One
 * that closed sooner would look lost.
 */
public final class Disconnection extends PolledOperation {
  private final Worker worker;
  private final Context closing;
  private @Nullable Agreement agreement;

  private Disconnection(Worker worker) {
    this.worker = worker;
    closing =
        Context.predefined(
            worker, ContextIds.FINALIZE, worker.peers().members(), "the connected jobs");
  }

  static void watch(Worker worker) {
    Disconnection disconnection = new Disconnection(worker);
    worker.family().disconnections().add(disconnection);
    worker.enter();
    worker.contexts().onFree(disconnection::startIfUnused);
    worker.leave();
  }

  /** Lets go now, whatever is still open. */
  public void force() {
    worker.enter();
    try {
      vote();
      worker.track(this);
    } finally {
      worker.leave();
    }
  }

  /** Waits until all other processes have let go too. */
  public void await() {
    worker.enter();
    try {
      worker.await(this);
    } finally {
      worker.leave();
    }
  }

  @Override
  public String describe() {
    return "Finalize, until the connected jobs finalize or disconnect";
  }

  @Override
  protected boolean isTimed() {
    return false;
  }

  @Override
  protected void advance() {
    if (worker.contexts().open() == 1
        && worker.layer().pending().isEmpty()
        && worker.schedules().underWay().isEmpty()) {
      vote();
    }
    if (agreement != null && agreement.isDone()) {
      finish();
      worker.family().disconnections().remove(this);
      worker.family().retire(worker);
    }
  }

  private void startIfUnused() {
    if (worker.contexts().open() == 1) {
      worker.track(this);
      worker.expectAbsence(Long.MAX_VALUE);
    }
  }

  private void vote() {
    if (agreement == null) {
      worker.layer().beginFinalizing();
      agreement = closing.recovery().start(0);
    }
  }
}
