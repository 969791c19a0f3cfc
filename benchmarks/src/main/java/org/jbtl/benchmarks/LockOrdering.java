package org.jbtl.benchmarks;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.jbtl.engine.internal.BiasedLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** The hand-overs of a worker's lock, for jcstress. */
public final class LockOrdering {
  /** Enough for the owner to be entering by its bias when the other thread revokes it. */
  private static final int ENTRIES = 200;

  private LockOrdering() {}

  /** A count that only the lock protects. */
  static final class Guarded {
    final BiasedLock lock = new BiasedLock(1);
    int count;

    void add(int times) {
      for (int i = 0; i < times; i++) {
        if (!lock.acquireByFirstBias() && !lock.acquireByBias()) {
          lock.acquireByMutex();
        }
        count++;
        lock.release();
      }
    }
  }

  /** Two threads of the program take the bias from each other. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "every update was kept")
  @Outcome(expect = FORBIDDEN, desc = "both threads held the lock")
  @State
  public static class BetweenThreads {
    private final Guarded guarded = new Guarded();

    @Actor
    public void first() {
      guarded.add(ENTRIES);
    }

    @Actor
    public void second() {
      guarded.add(ENTRIES);
    }

    @Arbiter
    public void lost(I_Result updates) {
      updates.r1 = 2 * ENTRIES - guarded.count;
    }
  }

  /** The progress thread takes the lock between two calls of the program. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "every update was kept")
  @Outcome(expect = FORBIDDEN, desc = "the helper entered beside the owner")
  @State
  public static class ToHelper {
    private final Guarded guarded = new Guarded();
    private int helped;

    @Actor
    public void program() {
      guarded.add(ENTRIES);
    }

    @Actor
    public void helper() {
      for (int i = 0; i < ENTRIES; i++) {
        if (guarded.lock.tryAcquireAsHelper()) {
          guarded.count++;
          helped++;
          guarded.lock.release();
        }
      }
    }

    @Arbiter
    public void lost(I_Result updates) {
      updates.r1 = ENTRIES + helped - guarded.count;
    }
  }
}
