package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.Daemon;
import org.jbtl.launch.internal.Endings;
import org.jbtl.launch.internal.local.Link.Frame;
import org.jspecify.annotations.Nullable;

/** A rank's connection to our own launcher. It lasts as long as the process. */
public final class LocalBootstrap implements Bootstrap, Daemon.Task {
  public static final String SOCKET = "JBTL_LAUNCHER";
  public static final String RANK = "JBTL_RANK";
  public static final String SIZE = "JBTL_SIZE";

  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(10);

  private static @Nullable LocalBootstrap ofProcess;

  private final Link link;
  private final int rank = Integer.parseInt(System.getenv(RANK));
  private final int size = Integer.parseInt(System.getenv(SIZE));
  private final BlockingQueue<Frame> answers = new LinkedBlockingQueue<>();

  private LocalBootstrap(Link link) {
    this.link = link;
  }

  public static synchronized Bootstrap join(String address) {
    try {
      LocalBootstrap bootstrap = ofProcess;
      if (bootstrap == null) {
        bootstrap =
            new LocalBootstrap(new Link(SocketChannel.open(UnixDomainSocketAddress.of(address))));
        bootstrap.link.send(Link.HELLO, bootstrap.rank, new byte[] {Link.VERSION});
        Daemon.start("jbtl-launcher", bootstrap);
        ofProcess = bootstrap;
      }
      bootstrap.link.send(Link.JOIN, 0, Link.EMPTY);
      bootstrap.answer();
      return bootstrap;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot join the job at "
              + address
              + ": "
              + e.getMessage()
              + ". A process that a rank starts is no rank: unset "
              + SOCKET
              + " for it",
          e);
    }
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    try {
      link.send(Link.GATHER, 0, mine);
      List<byte[]> parts = new ArrayList<>(size);
      while (parts.size() < size) {
        parts.add(answer());
      }
      return parts;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "rank " + rank + " cannot wait for the others: " + e.getMessage(), e);
    }
  }

  @Override
  public void abort(int status, String reason) {
    String report = Endings.abortReport(rank, status, reason);
    try {
      link.send(Link.ABORT, status, report.getBytes(UTF_8));
      Thread.sleep(ABORT_PATIENCE); // Dying before the others would have them all report it.
    } catch (IOException e) {
      System.err.println(report);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    try {
      link.send(Link.LEAVE, 0, Link.EMPTY);
      answer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Receives the launcher's answers, and notices when it is gone. */
  @Override
  public void run() {
    try {
      while (true) {
        answers.add(link.receive());
      }
    } catch (IOException e) {
      Endings.launcherIsGone(rank);
    }
  }

  private byte[] answer() throws IOException {
    boolean interrupted = Thread.interrupted(); // An earlier interrupt is not meant for this wait.
    try {
      Frame frame = answers.take();
      if (frame.kind() == Link.FAILED) {
        throw new IOException(new String(frame.body(), UTF_8));
      }
      return frame.body();
    } catch (InterruptedException e) {
      interrupted = true;
      throw new InterruptedIOException("interrupted");
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
