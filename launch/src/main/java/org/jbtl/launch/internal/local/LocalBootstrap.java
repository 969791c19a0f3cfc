package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.Endings;
import org.jbtl.launch.internal.Inbox;
import org.jbtl.launch.internal.local.Link.Frame;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** One stay of a rank in a job of our own launcher. The link lasts as long as the process. */
public final class LocalBootstrap extends Inbox<Frame> implements Bootstrap {
  public static final String SOCKET = "JBTL_LAUNCHER";
  public static final String RANK = "JBTL_RANK";
  public static final String SIZE = "JBTL_SIZE";

  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(10);

  private static @Nullable Link ofProcess;

  private final Link link;
  private final int rank;
  private final int size = Integer.parseInt(System.getenv(SIZE));

  /** Classes, since lambdas would lengthen every rank's start. */
  private record Joining(String address, int rank, @Nullable Link earlier)
      implements Uninterruptible.Call<Link> {
    @Override
    public Link run() throws IOException {
      Link link = earlier;
      if (link == null) {
        link = new Link(SocketChannel.open(UnixDomainSocketAddress.of(address)));
        link.send(Link.HELLO, rank, new byte[] {Link.VERSION});
      }
      link.send(Link.JOIN, 0, Link.EMPTY);
      body(link.receive());
      return link;
    }
  }

  private record Sending(Link link, Frame frame) implements Uninterruptible.Call<Frame> {
    @Override
    public Frame run() throws IOException {
      link.send(frame.kind(), frame.number(), frame.body());
      return frame;
    }
  }

  private LocalBootstrap(Link link, int rank) {
    this.link = link;
    this.rank = rank;
  }

  public static synchronized Bootstrap join(String address) throws IOException {
    int rank = Integer.parseInt(System.getenv(RANK));
    try {
      Link link = Uninterruptible.call(new Joining(address, rank, ofProcess));
      ofProcess = link;
      LocalBootstrap bootstrap = new LocalBootstrap(link, rank);
      bootstrap.open();
      return bootstrap;
    } catch (IOException e) {
      throw new IOException(
          address
              + ": "
              + e.getMessage()
              + ". If a rank started this process, set JBTL_MCA_launch_bootstrap=singleton for it",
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
      send(Link.GATHER, 0, mine);
      List<byte[]> parts = new ArrayList<>(size);
      while (parts.size() < size) {
        parts.add(body(take()));
      }
      return parts;
    } catch (IOException e) {
      throw Endings.cannotGather(rank, e);
    }
  }

  @Override
  public void abort(int status, String reason) {
    String report = Endings.abortReport(rank, status, reason);
    try {
      send(Link.ABORT, status, report.getBytes(UTF_8));
      Uninterruptible.pause(
          ABORT_PATIENCE.toNanos()); // Dying before the others would have them all report it.
    } catch (IOException e) {
      System.err.println(report);
    }
  }

  @Override
  public void close() {
    try {
      send(Link.LEAVE, 0, Link.EMPTY);
      while (!isLast(take())) {
        // Drops the answer to a gathering that failed.
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Frame read() throws IOException {
    return link.receive();
  }

  @Override
  protected boolean isLast(Frame answer) {
    return answer.kind() == Link.LEFT;
  }

  @Override
  protected void lost() {
    Endings.launcherIsGone(rank);
  }

  private void send(byte kind, int number, byte[] body) throws IOException {
    Uninterruptible.call(new Sending(link, new Frame(kind, number, body)));
  }

  private static byte[] body(Frame answer) throws IOException {
    if (answer.kind() == Link.FAILED) {
      throw new IOException(new String(answer.body(), UTF_8));
    }
    return answer.body();
  }
}
