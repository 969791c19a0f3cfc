package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.bootstrap.Stall;
import org.jbtl.launch.internal.AllGather;
import org.jbtl.launch.internal.Daemon;
import org.jbtl.launch.internal.local.ControlSocket.Frame;
import org.jspecify.annotations.Nullable;

/**
 * The launcher's end of the ranks' bootstraps. A rank may join again after it has left; every
 * rank's n-th stay shares one {@link AllGather}. Thread-safe.
 */
public final class BootstrapServer implements AutoCloseable {
  /** Ends the job because a rank asked. */
  public interface AbortHandler {
    void abort(int status, String report) throws InterruptedException;
  }

  private final Path directory;
  private final ServerSocketChannel server;
  private final AbortHandler onAbort;
  private final Stalls stalls;
  private final boolean[] connected;
  private final boolean[] inJob;
  private final List<AllGather> stays = new ArrayList<>();
  private int connections;
  private @Nullable String departure;

  public BootstrapServer(Path directory, int size, AbortHandler onAbort) throws IOException {
    this.directory = directory;
    this.onAbort = onAbort;
    stalls = new Stalls(size);
    connected = new boolean[size];
    inJob = new boolean[size];
    server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      server.bind(UnixDomainSocketAddress.of(directory.resolve("socket")), size);
    } catch (IOException e) {
      server.close();
      throw e;
    }
  }

  public Path address() {
    return directory.resolve("socket");
  }

  /** Starts to answer ranks; those that connect earlier wait. */
  public void serve() {
    Daemon.start("jbtl-accept", this::accept);
  }

  /** Returns whether a rank has joined and not left. */
  public synchronized boolean isInJob(int rank) {
    return inJob[rank];
  }

  /** Notes that a rank's process has ended, so that no other waits for it. */
  public synchronized void gone(int rank, String how) {
    String reason = connected[rank] ? how : how + " before it joined the job";
    if (departure == null) {
      departure = reason;
    }
    for (AllGather gathering : stays) {
      gathering.breakUp(reason);
    }
  }

  /** Stops listening. Each connection closes when its rank ends. */
  @Override
  public void close() {
    try {
      server.close();
      Files.deleteIfExists(address());
      Files.deleteIfExists(directory);
    } catch (IOException e) {
      // The reaper removes what is left.
    }
  }

  private void accept() {
    try {
      while (true) {
        ControlSocket socket = new ControlSocket(server.accept());
        Daemon.start("jbtl-bootstrap", () -> converse(socket));
      }
    } catch (IOException e) {
      close();
    }
  }

  private void converse(ControlSocket socket) throws InterruptedException {
    try (socket) {
      Frame hello = socket.receive();
      String refusal = admit(hello);
      if (refusal == null) {
        answer(socket, hello.number());
      } else {
        socket.receive(); // A refusal is the answer to its request to join.
        socket.send(ControlSocket.FAILED, 0, refusal.getBytes(UTF_8));
      }
    } catch (IOException e) {
      // The rank has ended; its exit status says how.
    }
  }

  private synchronized @Nullable String admit(Frame hello) {
    int rank = hello.number();
    if (hello.kind() != ControlSocket.HELLO
        || hello.body().length != 1
        || hello.body()[0] != ControlSocket.VERSION) {
      return "the rank and the launcher come from different releases of jbtl";
    }
    if (rank < 0 || rank >= connected.length || connected[rank]) {
      return "the job has no free place for a rank " + rank;
    }
    connected[rank] = true;
    if (++connections == connected.length) {
      close(); // From here on, not even a kill of the whole process group leaves a file.
    }
    return null;
  }

  private void answer(ControlSocket socket, int rank) throws IOException, InterruptedException {
    int joins = 0;
    AllGather gathering = gathering(0);
    while (true) {
      Frame frame = socket.receive();
      switch (frame.kind()) {
        case ControlSocket.JOIN -> {
          gathering = gathering(joins++);
          setInJob(rank, true);
          socket.send(ControlSocket.JOINED, 0, ControlSocket.EMPTY);
        }
        case ControlSocket.GATHER -> {
          AllGather current = gathering; // On its own thread, so that an abort is heard meanwhile.
          Daemon.start("jbtl-gather", () -> gather(socket, current, rank, frame.body()));
        }
        case ControlSocket.LEAVE -> {
          setInJob(rank, false);
          gathering.breakUp("rank " + rank + " has left the job");
          socket.send(ControlSocket.LEFT, 0, ControlSocket.EMPTY);
        }
        case ControlSocket.ABORT -> onAbort.abort(frame.number(), new String(frame.body(), UTF_8));
        case ControlSocket.STALL -> onStall(rank, ByteBuffer.wrap(frame.body()));
        default -> throw new IOException("unknown request " + frame.kind());
      }
    }
  }

  private void onStall(int rank, ByteBuffer body) throws InterruptedException {
    String deadlock =
        stalls.note(
            rank,
            new Stall(
                body.getLong(), body.getLong(), body.getLong(), UTF_8.decode(body).toString()));
    if (deadlock != null) {
      onAbort.abort(1, deadlock);
    }
  }

  private static void gather(ControlSocket socket, AllGather gathering, int rank, byte[] part) {
    try {
      try {
        for (byte[] each : gathering.exchange(rank, part)) {
          socket.send(ControlSocket.PART, 0, each);
        }
      } catch (IOException e) {
        socket.send(ControlSocket.FAILED, 0, String.valueOf(e.getMessage()).getBytes(UTF_8));
      }
    } catch (IOException e) {
      // The rank has ended; its exit status says how.
    }
  }

  private synchronized AllGather gathering(int index) {
    if (index == stays.size()) {
      stays.add(new AllGather(connected.length));
      if (departure != null) {
        stays.getLast().breakUp(departure);
      }
    }
    return stays.get(index);
  }

  private synchronized void setInJob(int rank, boolean present) {
    inJob[rank] = present;
  }
}
