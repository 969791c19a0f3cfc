package org.jbtl.btl;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread sleep in the kernel until one of the modules that it has {@linkplain BtlModule#arm
 * armed} has work.
 *
 * {@snippet :
 * if (module.progress() == 0) {
 *   wakeUp.await(module.arm(wakeUp) ? 200_000_000 : 1_000_000);
 * }
 * }
 *
 * <p>One thread arms and waits; any thread may {@link #signal}. While it waits, another thread may
 * drive the modules.
 */
public final class WakeUp implements AutoCloseable {
  private static final long MILLISECOND = 1_000_000;

  private final List<SelectionKey> watched = new ArrayList<>();
  private final AtomicBoolean signalled = new AtomicBoolean();
  private volatile @Nullable Selector selector;
  private volatile @Nullable Thread parked;
  private volatile boolean selecting;

  /** Creates a wake-up, which takes no descriptor until one is watched. */
  public WakeUp() {}

  /**
   * For transports: has the next {@link #await} end when a channel in non-blocking mode is ready.
   *
   * @param operations as for a {@link SelectionKey}
   * @return false if the channel cannot be watched, as when it is closed
   */
  public boolean watch(SelectableChannel channel, int operations) {
    try {
      Selector open = selector;
      if (open == null) {
        open = Selector.open();
        selector = open;
      }
      watched.add(channel.register(open, operations));
      return true;
    } catch (IOException | CancelledKeyException e) {
      return false;
    }
  }

  /** Ends the wait that is under way, or else the next one. */
  public void signal() {
    if (signalled.getAndSet(true)) {
      return;
    }
    Selector open = selector;
    if (selecting && open != null) {
      open.wakeup();
    } else {
      LockSupport.unpark(parked);
    }
  }

  /**
   * Sleeps until there may be work, a signal comes or {@code nanos} have passed, and disarms. A
   * wait of less than a millisecond watches no channel. An interrupt is kept.
   */
  public void await(long nanos) {
    boolean interrupted = Thread.interrupted();
    try {
      Selector open = selector;
      if (open == null || watched.isEmpty()) {
        park(nanos);
      } else {
        select(open, nanos);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      signalled.set(false);
      Uninterruptible.restore(interrupted);
    }
  }

  /** Releases the descriptors; no thread may be waiting. */
  @Override
  public void close() {
    Selector open = selector;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void park(long nanos) {
    parked = Thread.currentThread();
    if (!signalled.get()) {
      LockSupport.parkNanos(this, nanos);
    }
    parked = null;
  }

  private void select(Selector open, long nanos) throws IOException {
    if (nanos < MILLISECOND) {
      park(nanos);
    } else {
      selecting = true;
      if (!signalled.get()) {
        open.select(nanos / MILLISECOND);
      }
      selecting = false;
    }
    // A socket that stays registered costs the kernel a callback for each packet.
    for (SelectionKey key : watched) {
      key.cancel();
    }
    watched.clear();
    open.selectNow();
  }
}
