package org.jbtl.btl;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What fragments and transfers share: a place in a free list, and one completion for each use. */
abstract sealed class Descriptor permits Fragment, Transfer {
  enum State {
    FREE,
    /** With the caller, who has yet to start or free it. */
    HELD,
    /** Accepted, and on its endpoint's list of unfinished operations. */
    STARTED,
    /** Waiting for {@code progress} to run its completion. */
    FINISHED
  }

  final FreeList<?> home;
  State state = State.FREE;
  Completion completion = Completion.NONE;
  @Nullable BtlException failure;
  @Nullable Endpoint endpoint;
  @Nullable Descriptor older;
  @Nullable Descriptor newer;

  Descriptor(FreeList<?> home) {
    this.home = home;
  }

  /** Runs just before a successful operation's completion, and returns why it failed after all. */
  @Nullable BtlException land() {
    return null;
  }

  /** Keeps the caller's memory from being freed until {@link #reset}; see {@link Span#retain}. */
  abstract void retain();

  /** Lets go of everything that belonged to the last use. */
  abstract void reset();

  final void require(State expected, String action) {
    if (state != expected) {
      String actual =
          switch (state) {
            case FREE -> "has been returned to its free list";
            case HELD -> "has not been started";
            case STARTED -> "is in flight";
            case FINISHED -> "has completed";
          };
      throw new IllegalStateException("cannot " + action + " a " + home.name() + " that " + actual);
    }
  }

  final void finish(@Nullable BtlException cause) {
    require(State.STARTED, "complete");
    Objects.requireNonNull(endpoint).finish(this, cause);
  }
}
