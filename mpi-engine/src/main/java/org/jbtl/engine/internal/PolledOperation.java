package org.jbtl.engine.internal;

/**
 * An operation that only its own {@link #advance} can finish, which each progress therefore calls.
 */
public abstract class PolledOperation extends Operation {
  /**
   * Returns whether it may get further with no message arriving, so that its worker must not sleep.
   */
  protected boolean isTimed() {
    return true;
  }

  @Override
  protected final void leaveTo(Worker worker) {
    worker.track(this);
  }
}
