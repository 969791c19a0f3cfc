package org.jbtl.engine.internal;

import org.jbtl.engine.MpiError;
import org.jspecify.annotations.Nullable;

/** Something that finishes later: what a request stands for. Guarded by its worker's lock. */
public abstract class Operation {
  /**
   * Learns of an operation's end. It may run inside a transport's handler, so it starts nothing.
   */
  public interface Observer {
    void onDone();
  }

  public static final int ANY_SOURCE = -1;
  public static final int ANY_TAG = -1;
  public static final int PROC_NULL = -2;

  /** Stands for everything that was over before its call returned, with an empty status. */
  public static final Operation COMPLETED = new Completed(ANY_SOURCE);

  /** Stands for a receive from {@link #PROC_NULL}. */
  public static final Operation FROM_NOBODY = new Completed(PROC_NULL);

  /** Whether its worker advances it on every progress. */
  boolean tracked;

  private boolean done;
  private @Nullable MpiError error;
  private @Nullable Observer observer;

  public final boolean isDone() {
    return done;
  }

  /** Has {@code newObserver} told once, at the end, and returns the one that it replaces. */
  public final @Nullable Observer observe(Observer newObserver) {
    Observer former = observer;
    observer = newObserver;
    return former;
  }

  /** Returns why a finished operation failed, or null. */
  public final @Nullable MpiError error() {
    return error;
  }

  /** Returns the source for the status. */
  public int source() {
    return ANY_SOURCE;
  }

  /** Returns the tag for the status. */
  public int tag() {
    return ANY_TAG;
  }

  /** Returns the number of bytes for the status. */
  public long bytes() {
    return 0;
  }

  public boolean isCancelled() {
    return false;
  }

  /** Cancels the operation if that is still possible. It finishes either way. */
  public void cancel() {}

  /** Precedes a wait, and finishes the operation if there is a quicker way than by progress. */
  public void tryComplete() {}

  /** Gives up the caller's hold. An unfinished operation runs on, and keeps its memory alive. */
  public void release() {}

  /** As {@link #release}, for a program that will never wait for the operation. It may wait. */
  public void disown() {
    release();
  }

  /** Returns whether it has failed only for now, and its request is to stay active. */
  public boolean isSuspended() {
    return false;
  }

  /** Says what is being waited for, with peer, tag and communicator where there are such. */
  public String describe() {
    return getClass().getSimpleName();
  }

  /** Does what can be done now, without waiting. Runs outside the transports' handlers. */
  protected void advance() {}

  /**
   * Sees to it that the worker's progress finishes the operation, with nobody calling {@link
   * #advance}.
   */
  protected void leaveTo(Worker worker) {}

  protected final void finish() {
    done = true;
    if (observer != null) {
      tellObserver(observer);
    }
  }

  protected final void fail(MpiError cause) {
    error = cause;
    finish();
  }

  /** Makes a finished operation ready for another use. */
  protected final void restart() {
    done = false;
    error = null;
  }

  private void tellObserver(Observer told) {
    observer = null;
    told.onDone();
  }

  private static final class Completed extends Operation {
    private final int source;

    Completed(int source) {
      this.source = source;
      finish();
    }

    @Override
    public int source() {
      return source;
    }
  }
}
