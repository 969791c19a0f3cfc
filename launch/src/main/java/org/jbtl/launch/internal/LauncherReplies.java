package org.jbtl.launch.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * The answers of a launcher, read by a thread of their own so that a rank notices the launcher's
 * end whatever it is doing. The thread stops after the last answer, since one that is left in a
 * system call delays the JVM's exit by a third of a second.
 *
 * @param <T> an answer
 */
public abstract class LauncherReplies<T> implements Runnable {
  private record Delivery<T>(@Nullable T answer, @Nullable IOException failure) {}

  private final BlockingQueue<Delivery<T>> deliveries = new LinkedBlockingQueue<>();

  /** Waits for the next answer; throws {@link ProtocolException} if it is malformed. */
  protected abstract T read() throws IOException;

  protected abstract boolean isLast(T answer);

  /** Runs when the connection ends before the last answer. */
  protected abstract void lost();

  public final void open() {
    Uninterruptible.start("jbtl-launcher", this);
  }

  public final T take() throws IOException {
    Delivery<T> delivery = null;
    boolean interrupted = false;
    while (delivery == null) {
      try {
        delivery = deliveries.take();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    Uninterruptible.restore(interrupted);
    T answer = delivery.answer();
    if (answer != null) {
      return answer;
    }
    deliveries.add(delivery); // Nothing more will come, so later calls fail as well.
    IOException failure = delivery.failure();
    throw new IOException(failure == null ? "" : failure.getMessage(), failure);
  }

  @Override
  public final void run() {
    IOException end = new IOException("the launcher has ended the conversation");
    try {
      T answer;
      do {
        answer = read();
        deliveries.add(new Delivery<>(answer, null));
      } while (!isLast(answer));
    } catch (ProtocolException e) {
      end = e;
    } catch (IOException e) {
      lost();
    }
    deliveries.add(new Delivery<>(null, end));
  }
}
