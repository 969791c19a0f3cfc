package org.jbtl.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;

/** Records a rank's events; the code that {@link TraceAgent} inserts calls it. Thread-safe. */
public final class Tracer {
  private static final int BATCH_CHARS = 1 << 16;
  private static final long NANOS_PER_DAY = 86_400_000_000_000L;

  /** Stands for the rank, which the first calls do not know. */
  private static final String RANK = "@";

  /**
   * Numbers the messages each way, which arrive in order, so that both ends give one the same id.
   */
  private static final class Flows {
    final String path;
    long sent;
    long received;

    Flows(String path) {
      this.path = path;
    }
  }

  private static final StringBuilder events = new StringBuilder();
  private static final Map<Endpoint, Flows> flows = new HashMap<>();
  private static final Map<String, Integer> pathsToPeer = new HashMap<>();
  private static OutputStream file = OutputStream.nullOutputStream();
  private static int rank = -1;

  /** Turns the monotonic clock into the time of day, on which hosts roughly agree. */
  private static long clockOffset;

  private Tracer() {}

  /** Takes some of the call's numbers, with their names. */
  public static synchronized void enter(String call, String[] names, int[] values) {
    begin("B", call).append(",\"args\":{");
    for (int i = 0; i < names.length; i++) {
      events.append(i == 0 ? "\"" : ",\"").append(names[i]).append("\":").append(values[i]);
    }
    events.append("}},\n");
  }

  public static synchronized void exit() {
    begin("E", "").append("},\n");
    flushIfFull();
  }

  public static synchronized void sent(Endpoint to, long bytes) {
    Flows path = flowsOf(to);
    message(
        "message to ",
        to,
        bytes,
        "flow_out",
        to.module().job().self().rank() + ">" + to.peer().rank() + path.path + path.sent++);
  }

  public static synchronized void received(Endpoint from, long bytes) {
    Flows path = flowsOf(from);
    message(
        "message from ",
        from,
        bytes,
        "flow_in",
        from.peer().rank() + ">" + from.module().job().self().rank() + path.path + path.received++);
  }

  public static synchronized void joined(Btl btl) {
    if (rank < 0) {
      rank = btl.job().self().rank();
      begin("M", "process_name").append(",\"args\":{\"name\":\"rank " + rank + "\"}},\n");
    }
  }

  static synchronized void open(Path path) throws IOException {
    clockOffset =
        ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) % NANOS_PER_DAY - System.nanoTime();
    file = TraceFile.join(path);
  }

  static synchronized void flush() {
    try {
      file.write(
          events.toString().replace(RANK, Integer.toString(Math.max(rank, 0))).getBytes(UTF_8));
    } catch (IOException e) {
      System.err.println(
          "jbtl: the trace ends here, since it cannot be written: " + e.getMessage());
      file = OutputStream.nullOutputStream();
    }
    events.setLength(0);
  }

  private static void message(
      String what, Endpoint endpoint, long bytes, String direction, String id) {
    begin("X", what + endpoint.peer().rank())
        .append(",\"dur\":0,\"")
        .append(direction)
        .append("\":true,\"bind_id\":\"0x")
        .append(
            Long.toHexString(
                UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).getLeastSignificantBits() >>> 1))
        .append("\",\"args\":{\"bytes\":")
        .append(bytes)
        .append("}},\n");
    flushIfFull();
  }

  private static Flows flowsOf(Endpoint endpoint) {
    return flows.computeIfAbsent(
        endpoint,
        _ -> {
          String transport = endpoint.module().job().id() + endpoint.module().name();
          return new Flows(
              " "
                  + transport
                  + " "
                  + pathsToPeer.merge(transport + endpoint.peer().rank(), 1, Integer::sum)
                  + " ");
        });
  }

  private static StringBuilder begin(String phase, String name) {
    long nanos = System.nanoTime() + clockOffset;
    return events
        .append("{\"ph\":\"")
        .append(phase)
        .append("\",\"name\":\"")
        .append(name)
        .append("\",\"cat\":\"mpi\",\"pid\":" + RANK + ",\"tid\":")
        .append(Thread.currentThread().threadId())
        .append(",\"ts\":")
        .append(BigDecimal.valueOf(nanos, 3));
  }

  private static void flushIfFull() {
    if (rank >= 0 && events.length() > BATCH_CHARS) {
      flush();
    }
  }
}
