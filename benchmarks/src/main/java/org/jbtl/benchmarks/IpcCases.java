package org.jbtl.benchmarks;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.mpool.Span;

/**
 * Times words of 8 bytes between two processes, through the BTL API or Aeron's IPC. Arguments:
 * {@code btl}, or {@code aeron} and a directory. {@code jbtl run} starts both.
 */
public final class IpcCases {
  private static final int TAG = 1;
  private static final int SLICES = 41;
  private static final int HOPS = 50_000;
  private static final int STREAMED = 1_000_000;

  /** Each has its own JVM, so these calls are not virtual. */
  private abstract static class Link {
    long last;

    abstract void send(long word);

    /** Takes what has come, and leaves the latest word in {@link #last}. */
    abstract void poll();
  }

  private IpcCases() {}

  public static void main(String[] args) {
    boolean first = "0".equals(System.getenv("JBTL_RANK"));
    if (args[0].equals("btl")) {
      overBtl(first);
    } else {
      overAeron(first, args[1]);
    }
  }

  private static void overBtl(boolean first) {
    try (Btl btl = Btl.open()) {
      Endpoint peer = btl.endpoint(1 - btl.rank());
      Link link =
          new Link() {
            @Override
            void send(long word) {
              Span room = peer.claim(TAG, Long.BYTES);
              for (; room == null; room = peer.claim(TAG, Long.BYTES)) {
                btl.progress();
              }
              room.putLong(0, word);
              peer.commit();
            }

            @Override
            void poll() {
              btl.progress();
            }
          };
      btl.onMessage(TAG, (_, message) -> link.last = message.getLong(0));
      measure(link, first);
    }
  }

  private static void overAeron(boolean first, String directory) {
    MediaDriver.Context driving =
        new MediaDriver.Context()
            .aeronDirectoryName(directory)
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
            .dirDeleteOnShutdown(true);
    try (MediaDriver _ = first ? MediaDriver.launch(driving) : null;
        Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(directory))) {
      ExclusivePublication out = aeron.addExclusivePublication("aeron:ipc", first ? 1 : 2);
      Subscription in = aeron.addSubscription("aeron:ipc", first ? 2 : 1);
      while (!out.isConnected() || !in.isConnected()) {
        LockSupport.parkNanos(1_000_000);
      }
      Image image = in.imageAtIndex(0);
      BufferClaim claim = new BufferClaim();
      measure(
          new Link() {
            private final FragmentHandler handler =
                (buffer, offset, _, _) -> last = buffer.getLong(offset);

            @Override
            void send(long word) {
              while (out.tryClaim(Long.BYTES, claim) < 0) {
                Thread.onSpinWait();
              }
              claim.buffer().putLong(claim.offset(), word);
              claim.commit();
            }

            @Override
            void poll() {
              image.poll(handler, 32);
            }
          },
          first);
      LockSupport.parkNanos(
          first ? 500_000_000 : 0); // the other's client must close before the driver
    }
  }

  private static void measure(Link link, boolean first) {
    double[] latencies = new double[SLICES];
    double[] gaps = new double[SLICES];
    for (int slice = 0; slice < SLICES; slice++) {
      latencies[slice] = exchange(link, first, HOPS / 2, 1) / HOPS;
      gaps[slice] = exchange(link, first, 1, STREAMED) / STREAMED;
    }
    Arrays.sort(latencies);
    Arrays.sort(gaps);
    if (first) {
      System.out.println(
          "= latency " + latencies[SLICES / 2] + "\n= per-message " + gaps[SLICES / 2]);
    }
  }

  /** Returns the microseconds for some rounds, in each of which a burst is answered. */
  private static double exchange(Link link, boolean first, int rounds, int burst) {
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      long end = link.last + burst;
      for (long word = end - burst + 1; first && word <= end; word++) {
        link.send(word);
      }
      while (link.last != end) {
        link.poll();
      }
      if (!first) {
        link.send(end);
      }
    }
    return (System.nanoTime() - start) / 1e3;
  }
}
