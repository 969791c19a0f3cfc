package org.jbtl.mpi.internal;

import org.jspecify.annotations.Nullable;

/** Something that finishes later: what a request stands for. Guarded by the engine's lock. */
public abstract class Operation {
  public static final int ANY_SOURCE = -1;
  public static final int ANY_TAG = -1;
  public static final int PROC_NULL = -2;

  /** Stands for everything that was over before its call returned, with an empty status. */
  public static final Operation COMPLETED = new Completed(ANY_SOURCE);

  /** Stands for a receive from {@link #PROC_NULL}. */
  public static final Operation FROM_NOBODY = new Completed(PROC_NULL);

  /** Whether the engine advances it on every progress. */
  boolean tracked;

  private boolean done;
  private @Nullable MpiError error;

  public final boolean isDone() {
    return done;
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
  public void hasten() {}

  /** Gives up the caller's hold. An unfinished operation runs on, and keeps its memory alive. */
  public void release() {}

  /** As {@link #release}, for a program that will never wait for the operation. It may wait. */
  public void disown() {
    release();
  }

  /** Says what is being waited for, with peer, tag and communicator where there are such. */
  public String describe() {
    return getClass().getSimpleName();
  }

  /** Does what can be done now, without waiting. Runs outside the transports' handlers. */
  protected void advance() {}

  protected final void finish() {
    done = true;
  }

  protected final void fail(MpiError cause) {
    error = cause;
    done = true;
  }

  /** Makes a finished operation ready for another use. */
  protected final void restart() {
    done = false;
    error = null;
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
