package org.jbtl.engine.internal.rma;

import java.util.List;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.Element;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jspecify.annotations.Nullable;

/** One rank's part of a window as seen from here, and this rank's dealings with it. */
final class Target {
  enum Hold {
    NONE,
    SHARED,
    EXCLUSIVE,
    /** Named in an access epoch of post, start, complete and wait. */
    STARTED
  }

  final int rank;
  final Endpoint endpoint;

  /** Opens the window's memory or, if the window is dynamic, its {@link Directory}. */
  final RemoteKey memory = new RemoteKey();

  /** Opens the words of {@link WindowLocks}. */
  final RemoteKey control = new RemoteKey();

  /** The keys to the memory on each rail, if there are several. */
  List<RailKeys.Path> rails = List.of();

  boolean described;
  long displacementUnit;
  Element held = Element.BYTE;
  boolean lockable;

  /**
   * Whether the transport's atomics may serve accumulates. They take no accumulate lock, which is
   * safe if only the target's own progress applies any.
   */
  boolean takesAtomics;

  /** The accumulate that is under way as one of those; later ones must not overtake it. */
  @Nullable RmaAccess atomic;

  Hold hold = Hold.NONE;

  /** Whether the lock was really taken, and not merely asserted to be free. */
  boolean locked;

  /** The receive of the target's post, until it has been waited for. */
  @Nullable Operation permit;

  int waitersForPermit;

  /** Whether it is among those that the end of an epoch has to look at. */
  boolean active;

  /** Counts the accesses that wait for transfers or replies. */
  int unfinished;

  /** Whether the last request to it asked for no reply. */
  boolean needsFlush;

  /** The bytes requested since this rank last waited for all replies. */
  long unconfirmed;

  /** The first failure that no synchronisation has reported yet. */
  @Nullable MpiError failure;

  Target(int rank, Endpoint endpoint) {
    this.rank = rank;
    this.endpoint = endpoint;
  }
}
