package org.jbtl.benchmarks;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.SleepingMillisIdleStrategy;

/** A {@link WordExchange} through Aeron's IPC. Arguments: 0 or 1, and the driver's directory. */
public final class AeronWords {
  private AeronWords() {}

  @SuppressWarnings("try") // Java 17 has no unnamed variables
  public static void main(String[] args) {
    boolean first = args[0].equals("0");
    String directory = args[1];
    MediaDriver.Context driving =
        new MediaDriver.Context()
            .aeronDirectoryName(directory)
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
            .dirDeleteOnShutdown(true);
    try (MediaDriver driver = first ? MediaDriver.launch(driving) : null;
        Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(directory))) {
      ExclusivePublication out = aeron.addExclusivePublication("aeron:ipc", first ? 1 : 2);
      Subscription in = aeron.addSubscription("aeron:ipc", first ? 2 : 1);
      while (!out.isConnected() || !in.isConnected()) {
        LockSupport.parkNanos(1_000_000);
      }
      Image image = in.imageAtIndex(0);
      BufferClaim claim = new BufferClaim();
      new WordExchange() {
        private final FragmentHandler handler =
            (buffer, offset, length, header) -> last = buffer.getLong(offset);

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
      }.measure(first);
      LockSupport.parkNanos(
          first ? 500_000_000 : 0); // the other's client must close before the driver
    }
  }
}
