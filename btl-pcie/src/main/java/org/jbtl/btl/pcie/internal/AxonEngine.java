package org.jbtl.btl.pcie.internal;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Transfer;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.internal.Libc;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one device's DMA engine. Transfers wait in order and are cut into requests, which end in
 * any order, each in a status word of its own. A word is not reused until it has been written.
 */
final class AxonEngine {
  private static final Counter REQUESTS = Counter.named("dma_requests");
  private static final long QUIESCE_NANOS = 1_000_000_000;
  private static final long LOOK_NANOS = 200_000;

  private final AxonDevice device;
  private final RegistrationCache<Long> cache;
  private final long longestRequest;
  private final Duration timeout;
  private final long success;
  private final ArrayDeque<AxonTransfer> waiting = new ArrayDeque<>();
  private final ArrayDeque<AxonTransfer> idle = new ArrayDeque<>();
  private final @Nullable AxonTransfer[] owners;
  private final long[] issuedAt;

  /** A bit for each status word that the engine has yet to write. */
  private long busyWords;

  /** Whether the command block holds a request of the first waiting transfer, and since when. */
  private boolean described;

  private long describedAt;

  AxonEngine(AxonDevice device, RegistrationCache<Long> cache, Parameters values) {
    this.device = device;
    this.cache = cache;
    this.longestRequest = PcieParameters.COMMON.limits(values).maxRma();
    this.timeout = values.get(PcieParameters.DMA_TIMEOUT);
    this.success = values.get(PcieParameters.DMA_SUCCESS);
    this.owners = new AxonTransfer[values.get(PcieParameters.DMA_REQUESTS)];
    this.issuedAt = new long[owners.length];
  }

  /** Takes a transfer, or returns false if its local memory cannot be registered. */
  boolean start(Transfer transfer, Region[] targets) {
    AxonTransfer dma = idle.isEmpty() ? new AxonTransfer(cache) : idle.pop();
    if (!dma.begin(transfer, targets)) {
      idle.push(dma);
      return false;
    }
    waiting.addLast(dma);
    feed();
    return true;
  }

  int poll() {
    return busyWords == 0 && waiting.isEmpty() ? 0 : reap() + feed();
  }

  /** Fails the link if the engine is stuck: only deregistering makes its memory safe again. */
  void checkDeadlines(long nanoTime) {
    poll();
    if (timeout.isZero()) {
      return;
    }
    long limit = timeout.toNanos();
    for (int word = 0; word < owners.length; word++) {
      AxonTransfer owner = owners[word];
      if (owner != null && nanoTime - issuedAt[word] > limit) {
        giveUp(owner, "finish");
      }
    }
    if (described && nanoTime - describedAt > limit) {
      giveUp(waiting.getFirst(), "start");
    }
  }

  /** Drops every transfer. Requests cannot be cancelled, so those in flight get a moment to end. */
  void abandon() {
    long deadline = System.nanoTime() + QUIESCE_NANOS;
    for (int word = 0; word < owners.length; word++) {
      while (owners[word] != null && device.status(word) == 0 && System.nanoTime() - deadline < 0) {
        LockSupport.parkNanos(LOOK_NANOS);
      }
    }
    for (int word = 0; word < owners.length; word++) {
      AxonTransfer owner = owners[word];
      if (owner != null) {
        owner.release();
        owners[word] = null;
      }
    }
    while (!waiting.isEmpty()) {
      waiting.removeFirst().release();
    }
    described = false;
  }

  private int feed() {
    int issued = 0;
    for (; !waiting.isEmpty(); issued++) {
      AxonTransfer dma = waiting.getFirst();
      if (!described) {
        dma.describeNext(device, longestRequest);
        described = true;
        describedAt = System.nanoTime();
      }
      int word = Long.numberOfTrailingZeros(~busyWords);
      int outcome = word < owners.length ? dma.issue(device, word) : Libc.EAGAIN;
      if (outcome == Libc.EAGAIN) {
        break;
      }
      described = false;
      if (outcome == AxonDevice.STARTED) {
        track(dma, word);
      } else {
        fail(dma, device.path() + " refused a DMA request: " + Libc.describe(outcome));
        finishIfDone(dma);
      }
    }
    return issued;
  }

  private void track(AxonTransfer dma, int word) {
    busyWords |= 1L << word;
    owners[word] = dma;
    issuedAt[word] = System.nanoTime();
    dma.inFlight++;
    dma.endpoint().counters().increment(REQUESTS);
    if (dma.isAllDescribed()) {
      dequeue();
    }
  }

  private int reap() {
    int ended = 0;
    for (long rest = busyWords; rest != 0; rest &= rest - 1) {
      int word = Long.numberOfTrailingZeros(rest);
      long status = device.status(word);
      if (status == 0) {
        continue;
      }
      ended++;
      busyWords &= ~(1L << word);
      AxonTransfer dma = owners[word];
      owners[word] = null;
      if (dma != null) {
        dma.inFlight--;
        if (status != success && success != 0) {
          fail(dma, device.path() + " ended a DMA request with status " + statusText(status));
        }
        finishIfDone(dma);
      }
    }
    return ended;
  }

  /** Issues no more of a transfer. It completes when its requests in flight have ended. */
  private void fail(AxonTransfer dma, String what) {
    if (dma.failure == null) {
      dma.failure = dma.endpoint().error(Reason.DRIVER, what, null);
    }
    if (Objects.equals(waiting.peekFirst(), dma)) {
      dequeue();
    }
  }

  private void dequeue() {
    waiting.removeFirst();
    described = false;
  }

  private void finishIfDone(AxonTransfer dma) {
    if (dma.inFlight == 0 && !Objects.equals(waiting.peekFirst(), dma)) {
      idle.push(dma);
      dma.complete();
    }
  }

  private void giveUp(AxonTransfer dma, String stage) {
    String seconds = PcieParameters.DMA_TIMEOUT.format(timeout);
    String what = device.path() + " did not " + stage + " a DMA request within " + seconds + " s";
    dma.endpoint().fail(Reason.TIMEOUT, what + " (btl_pcie_dma_timeout)", null);
  }

  private String statusText(long status) {
    return Long.toUnsignedString(status) + ", and btl_pcie_dma_success is " + success;
  }
}
