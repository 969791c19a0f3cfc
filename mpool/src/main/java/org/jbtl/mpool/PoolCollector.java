package org.jbtl.mpool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.foreign.MemorySegment.Scope;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lends pool blocks for as long as a scope is reachable. The heap cannot feel their weight, so an
 * allocation asks for a collection once enough have piled up, and takes back the dead ones itself.
 * A daemon thread takes back those that ordinary collections find. Thread-safe.
 */
final class PoolCollector implements Runnable {
  private static final long LEAST_GROWTH = 256 << 20;
  private static final long WARM_MILLIS = 1000;
  private static final int FILLER_BYTES = 64 << 10;

  private static final class Loan extends PhantomReference<Scope> {
    final long address;
    final long bytes;

    Loan(Scope scope, ReferenceQueue<Scope> queue, long address, long bytes) {
      super(scope, queue);
      this.address = address;
      this.bytes = bytes;
    }
  }

  @SuppressWarnings("UnusedVariable") // written so that the compiler cannot drop the allocation
  private static volatile byte @Nullable [] filler;

  private final PoolBlocks blocks;
  private final ReferenceQueue<Scope> dropped = new ReferenceQueue<>();
  private final Set<Loan> loans = new HashSet<>();
  private long lentBytes;
  private long survivingBytes;
  private long heapBytes;
  private boolean started;

  PoolCollector(PoolBlocks blocks) {
    this.blocks = blocks;
  }

  /** Returns the address of a zeroed block, or 0 if the pool has no room. */
  long allocate(long bytes, Scope lifetime) {
    collectIfDue();
    long address = blocks.allocate(bytes);
    if (address == 0) {
      collect();
      address = blocks.allocate(bytes);
    }
    if (address != 0) {
      lend(new Loan(lifetime, dropped, address, bytes));
    }
    return address;
  }

  @Override
  public void run() {
    long cooledAt = System.nanoTime();
    while (true) {
      try {
        if (dropped.remove(blocks.hasWarmRuns() ? WARM_MILLIS : 0) instanceof Loan loan) {
          takeBack(loan);
        }
        if (System.nanoTime() - cooledAt >= MILLISECONDS.toNanos(WARM_MILLIS)) {
          blocks.coolUnused();
          cooledAt = System.nanoTime();
        }
      } catch (InterruptedException e) {
        // The pool lasts as long as the process, so there is nothing to stop for.
      }
    }
  }

  private synchronized void lend(Loan loan) {
    loans.add(loan);
    lentBytes += PoolBlocks.footprint(loan.bytes);
    if (!started) {
      started = true;
      Thread thread = new Thread(null, this, "jbtl-pool", 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  private synchronized void takeBack(Loan loan) {
    if (loans.remove(loan)) {
      blocks.free(loan.address, loan.bytes, true);
      lentBytes -= PoolBlocks.footprint(loan.bytes);
      survivingBytes = Math.min(survivingBytes, lentBytes);
    }
  }

  /** A collection costs in proportion to what survives it, so the interval grows with that. */
  private synchronized void collectIfDue() {
    long growth = Math.max(LEAST_GROWTH, Math.max(survivingBytes, heapBytes) / 2);
    if (lentBytes - survivingBytes >= growth) {
      collect();
    }
  }

  private synchronized void collect() {
    provokeCollection();
    List<Loan> ended = new ArrayList<>();
    for (Loan loan : loans) {
      if (loan.refersTo(null)) {
        ended.add(loan);
      }
    }
    for (Loan loan : ended) {
      takeBack(loan);
    }
    survivingBytes = lentBytes;
    heapBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static void provokeCollection() {
    Reference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    // Under -XX:+DisableExplicitGC, garbage brings on at least a young collection.
    long room = Runtime.getRuntime().totalMemory();
    for (; room > 0 && !canary.refersTo(null); room -= FILLER_BYTES) {
      filler = new byte[FILLER_BYTES];
    }
    filler = null;
  }
}
