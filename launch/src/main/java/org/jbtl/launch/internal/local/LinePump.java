package org.jbtl.launch.internal.local;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jbtl.launch.internal.Daemon;

/** Copies one output of one rank to a sink, by whole lines. */
public final class LinePump {
  private static final int MAX_LINE = 16 << 20;
  private static final Duration PROMPT_PAUSE = Duration.ofMillis(50);

  /** How long a dead rank's pipe may be silent before a child of the rank is taken to hold it. */
  private static final Duration SILENCE = Duration.ofSeconds(1);

  private final InputStream source;
  private final LineSink sink;
  private final boolean showsPrompts;
  private final CountDownLatch done = new CountDownLatch(1);
  private byte[] held = new byte[8192];
  private int length;
  private volatile boolean reading;
  private volatile long readingSince;

  private LinePump(InputStream source, LineSink sink, boolean showsPrompts) {
    this.source = source;
    this.sink = sink;
    this.showsPrompts = showsPrompts;
  }

  /** If the rank has our input and that is a terminal, its prompts appear without a line's end. */
  public static LinePump start(InputStream source, LineSink sink, boolean rankHasInput) {
    LinePump pump = new LinePump(source, sink, rankHasInput && inputIsTerminal());
    Daemon.start("jbtl-output", pump::run);
    return pump;
  }

  /** Waits until the output of a rank that has ended is in the sink, however slow the sink is. */
  public void finish() {
    long since = System.nanoTime();
    try {
      while (!done.await(100, TimeUnit.MILLISECONDS)) {
        if (reading && System.nanoTime() - Math.max(since, readingSince) > SILENCE.toNanos()) {
          done.countDown();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() throws InterruptedException {
    try (source) {
      for (int count = read(); count >= 0; count = read()) {
        int start = length;
        length += count;
        int end = length;
        while (end > start && held[end - 1] != '\n') {
          end--;
        }
        if (end > start) {
          release(end);
        }
        if (length == MAX_LINE || isPrompt()) {
          release(length);
        }
      }
    } catch (IOException e) {
      // The pipe was closed under us, which ends the output as well.
    } finally {
      release(length);
      done.countDown();
    }
  }

  private int read() throws IOException {
    if (length == held.length) {
      held = Arrays.copyOf(held, 2 * length);
    }
    readingSince = System.nanoTime();
    reading = true;
    int count = source.read(held, length, held.length - length);
    reading = false;
    return count;
  }

  private boolean isPrompt() throws IOException, InterruptedException {
    if (!showsPrompts || length == 0 || source.available() > 0) {
      return false;
    }
    Thread.sleep(PROMPT_PAUSE);
    return source.available() == 0;
  }

  private void release(int count) {
    sink.write(this, held, count);
    length -= count;
    System.arraycopy(held, count, held, 0, length);
  }

  private static boolean inputIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/0")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException e) {
      return false;
    }
  }
}
