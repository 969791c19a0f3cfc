package org.jbtl.launch.internal.pmi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jbtl.bootstrap.Application;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Job;
import org.jbtl.launch.internal.Endings;
import org.jbtl.launch.internal.LauncherReplies;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * A rank under MPICH's {@code mpiexec}, {@code srun --mpi=pmi2}, or another server of the PMI-1
 * wire protocol. Values there are short words, so a contribution travels in Base64 and in pieces.
 * Each piece starts with {@link #MORE} or {@link #LAST}.
 */
public final class Pmi1Bootstrap implements Bootstrap {
  private static final char MORE = 'm';
  private static final char LAST = 'l';
  private static final int MAX_ENCODED = 64 << 20;
  private static final int MAX_KEY = 32;
  private static final int MIN_VALUE = 16;

  /** Older servers read no longer line, whatever size of value they declare. */
  private static final int SAFE_LINE = 1000;

  private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(60);

  /** Lets the server forward the last output before it kills the job. */
  private static final Duration BEFORE_ABORT = Duration.ofMillis(100);

  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(2);

  private static boolean used;

  private final OutputStream out;
  private final LauncherReplies<Pmi1Reply> replies;
  private volatile int rank;
  private volatile boolean aborting;
  private int size;
  private int applicationNumber;
  private String store = "";
  private int pieceLength;
  private int round;
  private @Nullable ProcessMapping mapping;

  /** Pairs each request with its answer, which an abort must not wait for. */
  private final Object conversation = new Object();

  Pmi1Bootstrap(InputStream in, OutputStream out, IntConsumer onLoss) {
    this.out = out;
    InputStream buffered = new BufferedInputStream(in);
    replies =
        new LauncherReplies<>() {
          @Override
          protected Pmi1Reply read() throws IOException {
            return Pmi1Reply.read(buffered);
          }

          @Override
          protected boolean isLast(Pmi1Reply reply) {
            return reply.is("finalize_ack");
          }

          @Override
          protected void lost() {
            if (!aborting) {
              onLoss.accept(rank);
            }
          }
        };
  }

  public static synchronized Bootstrap connect(Map<String, String> environment) throws IOException {
    if (used) {
      throw new IOException("PMI-1 lets a process join its job only once");
    }
    used = true;
    if (environment.containsKey("PMI_FD")) {
      InheritedSocket socket = new InheritedSocket(number(environment, "PMI_FD"));
      return new Pmi1Bootstrap(socket.input(), socket.output(), Endings::launcherIsGone)
          .joinAs(number(environment, "PMI_RANK"), number(environment, "PMI_SIZE"));
    }
    int id = number(environment, "PMI_ID");
    Socket socket = Uninterruptible.call(() -> dial(environment.getOrDefault("PMI_PORT", "")));
    return new Pmi1Bootstrap(
            socket.getInputStream(), socket.getOutputStream(), Endings::launcherIsGone)
        .joinById(id);
  }

  Pmi1Bootstrap joinAs(int rank, int size) throws IOException {
    replies.open();
    return initialize(rank, size);
  }

  Pmi1Bootstrap joinById(int id) throws IOException {
    replies.open();
    ask("initack pmiid=" + id, "initack");
    int givenSize = replies.take().expect("set").number("size", 1);
    int givenRank = replies.take().expect("set").number("rank", 0);
    replies.take().expect("set"); // the level of debugging
    return initialize(givenRank, givenSize);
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
    return applicationNumber;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    return List.copyOf(publish(mine));
  }

  @Override
  public List<byte[]> publish(byte[] mine) {
    int exchange = ++round;
    byte[] own = mine.clone();
    try {
      put(Base64.getUrlEncoder().withoutPadding().encodeToString(mine));
      ask("barrier_in", "barrier_out");
    } catch (IOException e) {
      throw Endings.cannotGather(rank, e);
    }
    return new Contributions(size) {
      @Override
      byte[] fetch(int peer) throws IOException {
        return peer == rank ? own : Pmi1Bootstrap.this.fetch(exchange, peer);
      }
    };
  }

  @Override
  public int hostOf(int peer) {
    if (mapping == null) {
      String text;
      try {
        text = ask("get kvsname=" + store + " key=PMI_process_mapping", "get_result").text("value");
      } catch (IOException e) {
        text = ""; // the key is optional
      }
      mapping = new ProcessMapping(text);
    }
    return mapping.hostOf(peer);
  }

  @Override
  public boolean spawn(List<Application> applications) {
    try {
      synchronized (conversation) {
        for (int i = 0; i < applications.size(); i++) {
          transmit(spawnRequest(applications.get(i), i + 1, applications.size()));
        }
        replies.take().expect("spawn_result");
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static String spawnRequest(Application application, int number, int total)
      throws IOException {
    List<String> words = application.command();
    List<String> lines =
        new ArrayList<>(
            List.of(
                "mcmd=spawn",
                "nprocs=" + application.ranks(),
                "execname=" + words.getFirst(),
                "totspawns=" + total,
                "spawnssofar=" + number));
    for (int i = 1; i < words.size(); i++) {
      lines.add("arg" + i + "=" + words.get(i));
    }
    lines.addAll(
        List.of(
            "argcnt=" + (words.size() - 1),
            "preput_num=0",
            "info_num=" + (application.host().isEmpty() ? 1 : 2),
            "info_key_0=wdir",
            "info_val_0=" + application.directory()));
    if (!application.host().isEmpty()) {
      lines.addAll(List.of("info_key_1=host", "info_val_1=" + application.host()));
    }
    for (String line : lines) {
      if (line.length() > SAFE_LINE || line.contains("\n")) {
        throw new IOException(
            "PMI-1 carries no word with a line break, or of over "
                + SAFE_LINE
                + " characters: "
                + line);
      }
    }
    return String.join("\n", lines) + "\nendcmd\n";
  }

  @Override
  public void abort(int status, String reason) {
    aborting = true;
    System.err.println(Endings.abortReport(rank, status, reason));
    try {
      Uninterruptible.pause(BEFORE_ABORT.toNanos());
      send("abort exitcode=" + status);
      Uninterruptible.pause(
          ABORT_PATIENCE.toNanos()); // Exiting first would have the server report a crash.
    } catch (IOException e) {
      // The server is gone, and the caller ends this process.
    }
  }

  @Override
  public void close() {
    try {
      ask("finalize", "finalize_ack");
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot leave the job: " + e.getMessage(), e);
    }
  }

  private Pmi1Bootstrap initialize(int givenRank, int givenSize) throws IOException {
    if (givenRank < 0 || givenRank >= givenSize || givenSize > Job.MAX_RANKS) {
      throw new ProtocolException("PMI gave rank " + givenRank + " and a job size of " + givenSize);
    }
    rank = givenRank;
    size = givenSize;
    ask("init pmi_version=1 pmi_subversion=1", "response_to_init");
    Pmi1Reply maxes = ask("get_maxes", "maxes");
    maxes.number("keylen_max", MAX_KEY);
    applicationNumber = Math.max(0, ask("get_appnum", "appnum").number("appnum", -1));
    store = ask("get_my_kvsname", "my_kvsname").text("kvsname");
    int room = SAFE_LINE - ("cmd=put kvsname=" + store + " key= value=").length() - MAX_KEY;
    // The declared size includes a terminator, and each piece has its mark.
    pieceLength = Math.min(maxes.number("vallen_max", MIN_VALUE), Math.max(room, MIN_VALUE)) - 2;
    return this;
  }

  private void put(String encoded) throws IOException {
    int piece = 0;
    int start = 0;
    do {
      int end = Math.min(encoded.length(), start + pieceLength);
      String value = (end < encoded.length() ? MORE : LAST) + encoded.substring(start, end);
      ask("put " + address(round, rank, piece++) + " value=" + value, "put_result");
      start = end;
    } while (start < encoded.length());
  }

  private byte[] fetch(int exchange, int peer) throws IOException {
    StringBuilder encoded = new StringBuilder();
    for (int piece = 0; encoded.length() <= MAX_ENCODED; piece++) {
      String value = ask("get " + address(exchange, peer, piece), "get_result").text("value");
      if (value.length() > 1 && value.charAt(0) == MORE) {
        encoded.append(value, 1, value.length());
      } else if (!value.isEmpty() && value.charAt(0) == LAST) {
        try {
          return Base64.getUrlDecoder().decode(encoded + value.substring(1));
        } catch (IllegalArgumentException e) {
          break;
        }
      } else {
        break;
      }
    }
    throw new ProtocolException("what rank " + peer + " published is malformed");
  }

  private String address(int exchange, int owner, int piece) {
    return "kvsname=" + store + " key=jbtl1-" + exchange + "-" + owner + "-" + piece;
  }

  private Pmi1Reply ask(String request, String answer) throws IOException {
    synchronized (conversation) {
      send(request);
      return replies.take().expect(answer);
    }
  }

  private void send(String request) throws IOException {
    transmit("cmd=" + request + "\n");
  }

  private synchronized void transmit(String text) throws IOException {
    byte[] line = text.getBytes(UTF_8);
    if (Thread.currentThread().isVirtual()) { // whose interrupt would close the socket
      Uninterruptible.call(() -> write(line));
    } else {
      write(line);
    }
  }

  private int write(byte[] line) throws IOException {
    out.write(line);
    return line.length;
  }

  private static Socket dial(String address) throws IOException {
    int colon = address.lastIndexOf(':');
    Socket socket = new Socket();
    try {
      String host = address.substring(0, Math.max(colon, 0));
      socket.setTcpNoDelay(true);
      socket.connect(
          new InetSocketAddress(host, Integer.parseInt(address.substring(colon + 1))),
          (int) CONNECT_PATIENCE.toMillis());
      return socket;
    } catch (IOException | IllegalArgumentException e) {
      socket.close();
      throw new IOException("cannot connect to PMI_PORT=" + address + ": " + e, e);
    }
  }

  private static int number(Map<String, String> environment, String name) throws IOException {
    String text = environment.getOrDefault(name, "");
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IOException("PMI-1 needs a number in " + name + ", which is '" + text + "'", e);
    }
  }
}
