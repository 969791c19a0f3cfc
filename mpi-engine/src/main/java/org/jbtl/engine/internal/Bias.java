package org.jbtl.engine.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One thread's privilege to enter a {@link BiasedLock}. It never passes to another thread, so a
 * former owner cannot disturb the count of the next.
 */
class Bias {
  private static final VarHandle HOLDS = findHolds();

  /** Set once, under the lock's mutex. */
  @Nullable Thread owner;

  int holds;
  volatile boolean revoked = true;

  /** For the owner: counts a hold, unless the bias has been revoked. */
  final boolean tryHold() {
    int held = holds;
    HOLDS.setOpaque(this, held + 1);
    if (!revoked || held > 0) {
      return true;
    }
    HOLDS.setRelease(this, 0);
    return false;
  }

  final void dropHold() {
    HOLDS.setRelease(this, holds - 1);
  }

  final boolean isHeld() {
    return (int) HOLDS.getAcquire(this) != 0;
  }

  private static VarHandle findHolds() {
    try {
      return MethodHandles.lookup().findVarHandle(Bias.class, "holds", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
