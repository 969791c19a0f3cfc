package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.launch.internal.Daemon;
import org.jbtl.launch.internal.Gathering;
import org.jbtl.launch.internal.local.Link.Frame;
import org.jspecify.annotations.Nullable;

/**
 * The launcher's end of the ranks' bootstraps. A rank may join again after it has left; every
 * rank's n-th stay shares one {@link Gathering}. Thread-safe.
 */
public final class Switchboard implements AutoCloseable {
  /** Ends the job because a rank asked. */
  public interface AbortHandler {
    void abort(int status, String report) throws InterruptedException;
  }

  private final Path directory;
  private final ServerSocketChannel server;
  private final AbortHandler onAbort;
  private final boolean[] connected;
  private final boolean[] inJob;
  private final List<Gathering> stays = new ArrayList<>();
  private int connections;
  private @Nullable String departure;

  public Switchboard(Path directory, int size, AbortHandler onAbort) throws IOException {
    this.directory = directory;
    this.onAbort = onAbort;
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
    for (Gathering stay : stays) {
      stay.breakUp(reason);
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
      // The janitor removes what is left.
    }
  }

  private void accept() {
    try {
      while (true) {
        Link link = new Link(server.accept());
        Daemon.start("jbtl-link", () -> converse(link));
      }
    } catch (IOException e) {
      close();
    }
  }

  private void converse(Link link) throws InterruptedException {
    try (link) {
      Frame hello = link.receive();
      String refusal = admit(hello);
      if (refusal == null) {
        answer(link, hello.number());
      } else {
        link.receive(); // A refusal is the answer to its request to join.
        link.send(Link.FAILED, 0, refusal.getBytes(UTF_8));
      }
    } catch (IOException e) {
      // The rank has ended; its exit status says how.
    }
  }

  private synchronized @Nullable String admit(Frame hello) {
    int rank = hello.number();
    if (hello.kind() != Link.HELLO || hello.body().length != 1 || hello.body()[0] != Link.VERSION) {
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

  private void answer(Link link, int rank) throws IOException, InterruptedException {
    int visits = 0;
    Gathering stay = stay(0);
    while (true) {
      Frame frame = link.receive();
      switch (frame.kind()) {
        case Link.JOIN -> {
          stay = stay(visits++);
          setInJob(rank, true);
          link.send(Link.JOINED, 0, Link.EMPTY);
        }
        case Link.GATHER -> {
          Gathering current = stay; // On its own thread, so that an abort is heard meanwhile.
          Daemon.start("jbtl-gather", () -> gather(link, current, rank, frame.body()));
        }
        case Link.LEAVE -> {
          setInJob(rank, false);
          stay.breakUp("rank " + rank + " has left the job");
          link.send(Link.LEFT, 0, Link.EMPTY);
        }
        case Link.ABORT -> onAbort.abort(frame.number(), new String(frame.body(), UTF_8));
        default -> throw new IOException("unknown request " + frame.kind());
      }
    }
  }

  private static void gather(Link link, Gathering stay, int rank, byte[] part) {
    try {
      try {
        for (byte[] each : stay.exchange(rank, part)) {
          link.send(Link.PART, 0, each);
        }
      } catch (IOException e) {
        link.send(Link.FAILED, 0, String.valueOf(e.getMessage()).getBytes(UTF_8));
      }
    } catch (IOException e) {
      // The rank has ended; its exit status says how.
    }
  }

  private synchronized Gathering stay(int index) {
    if (index == stays.size()) {
      stays.add(new Gathering(connected.length));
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
