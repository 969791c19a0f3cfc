package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.bootstrap.Stall;
import org.jbtl.launch.internal.Endings;
import org.jbtl.launch.internal.LauncherReplies;
import org.jbtl.launch.internal.local.ControlSocket.Frame;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** One stay of a rank in a job of our own launcher. The link lasts as long as the process. */
public final class LocalBootstrap extends LauncherReplies<Frame> implements Bootstrap {
  public static final String SOCKET = "JBTL_LAUNCHER";
  public static final String RANK = "JBTL_RANK";
  public static final String SIZE = "JBTL_SIZE";
  public static final String APPLICATION = "JBTL_APPNUM";

  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(10);

  private static @Nullable ControlSocket ofProcess;

  private final ControlSocket socket;
  private final int rank;
  private final int size = Integer.parseInt(System.getenv(SIZE));

  /** Classes, since lambdas would lengthen every rank's start. */
  private record Joining(String address, int rank, @Nullable ControlSocket earlier)
      implements Uninterruptible.Call<ControlSocket> {
    @Override
    public ControlSocket run() throws IOException {
      ControlSocket socket = earlier;
      if (socket == null) {
        socket = new ControlSocket(SocketChannel.open(UnixDomainSocketAddress.of(address)));
        socket.send(ControlSocket.HELLO, rank, new byte[] {ControlSocket.VERSION});
      }
      socket.send(ControlSocket.JOIN, 0, ControlSocket.EMPTY);
      body(socket.receive());
      return socket;
    }
  }

  private record Sending(ControlSocket socket, Frame frame) implements Uninterruptible.Call<Frame> {
    @Override
    public Frame run() throws IOException {
      socket.send(frame.kind(), frame.number(), frame.body());
      return frame;
    }
  }

  private LocalBootstrap(ControlSocket socket, int rank) {
    this.socket = socket;
    this.rank = rank;
  }

  public static synchronized Bootstrap join(String address) throws IOException {
    int rank = Integer.parseInt(System.getenv(RANK));
    try {
      ControlSocket socket = Uninterruptible.call(new Joining(address, rank, ofProcess));
      ofProcess = socket;
      LocalBootstrap bootstrap = new LocalBootstrap(socket, rank);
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
  public int applicationNumber() {
    return Integer.parseInt(System.getenv().getOrDefault(APPLICATION, "0"));
  }

  @Override
  public boolean detectsDeadlock() {
    return true;
  }

  @Override
  public void report(Stall stall) {
    byte[] waits = stall.waits().getBytes(UTF_8);
    try {
      send(
          ControlSocket.STALL,
          0,
          ByteBuffer.allocate(3 * Long.BYTES + waits.length)
              .putLong(stall.since())
              .putLong(stall.until())
              .putLong(stall.balance())
              .put(waits)
              .array());
    } catch (IOException e) {
      // The thread that reads the launcher's answers ends this process.
    }
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    try {
      send(ControlSocket.GATHER, 0, mine);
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
      send(ControlSocket.ABORT, status, report.getBytes(UTF_8));
      Uninterruptible.pause(
          ABORT_PATIENCE.toNanos()); // Dying before the others would have them all report it.
    } catch (IOException e) {
      System.err.println(report);
    }
  }

  @Override
  public void close() {
    try {
      send(ControlSocket.LEAVE, 0, ControlSocket.EMPTY);
      while (!isLast(take())) {
        // Drops the answer to a gathering that failed.
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Frame read() throws IOException {
    return socket.receive();
  }

  @Override
  protected boolean isLast(Frame answer) {
    return answer.kind() == ControlSocket.LEFT;
  }

  @Override
  protected void lost() {
    Endings.launcherIsGone(rank);
  }

  private void send(byte kind, int number, byte[] body) throws IOException {
    Uninterruptible.call(new Sending(socket, new Frame(kind, number, body)));
  }

  private static byte[] body(Frame answer) throws IOException {
    if (answer.kind() == ControlSocket.FAILED) {
      throw new IOException(new String(answer.body(), UTF_8));
    }
    return answer.body();
  }
}
