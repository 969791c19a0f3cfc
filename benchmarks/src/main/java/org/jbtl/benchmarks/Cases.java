package org.jbtl.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * The Java side of the comparison; {@code cases.c} does the same work. Each argument names a case
 * as {@code WHAT-BUFFER-SIZE}, and rank 0 prints its figure. With no argument it only starts and
 * ends.
 */
public final class Cases {
  private static final int BATCHES = 9;
  private static final int WINDOW = 64;
  private static final double WARM_UP_SECONDS = 1;
  private static final double BATCH_SECONDS = 0.01;
  private static final Comm WORLD = MPI.COMM_WORLD;

  private final int rank = WORLD.getRank();
  private final int ranks = WORLD.getSize();

  private interface Work {
    void run(int rounds) throws MPIException;
  }

  private Cases() throws MPIException {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Cases cases = new Cases();
    for (String name : args) {
      double value = cases.measure(List.of(name.split("-", -1)));
      if (cases.rank == 0) {
        System.out.printf(Locale.ROOT, "%s %.4f%n", name, value);
      }
    }
    MPI.Finalize();
  }

  @SuppressWarnings("ByteBufferBackingArray") // the buffer was allocated whole
  private double measure(List<String> name) throws Exception {
    int size = name.size() > 2 ? Integer.parseInt(name.get(2)) : 0;
    return switch (name.getFirst()) {
      case "pingpong", "touch" -> {
        ByteBuffer view = allocate(name.get(1), size);
        Object buffer = view.hasArray() ? view.array() : view;
        yield name.getFirst().equals("touch")
            ? timed(2, rounds -> touch(buffer, view, rounds))
            : timed(2, rounds -> pingPong(buffer, view, rounds));
      }
      case "stream" -> {
        ByteBuffer[] slots = new ByteBuffer[WINDOW];
        Arrays.setAll(slots, _ -> allocate(name.get(1), size));
        yield timed(WINDOW, rounds -> stream(slots, rounds));
      }
      case "allreduce" -> {
        double[] in = new double[size / Double.BYTES];
        double[] out = new double[in.length];
        yield timed(1, rounds -> allReduce(in, out, rounds));
      }
      case "barrier" -> timed(1, this::barriers);
      case "posted" -> timed(size, rounds -> match(size, true, rounds));
      case "unexpected" -> timed(size, rounds -> match(size, false, rounds));
      case "idle" -> idlePercent();
      case "memory" -> residentMebibytes();
      case "poll" -> pollMicros();
      default -> throw new IllegalArgumentException("there is no case " + name);
    };
  }

  private static ByteBuffer allocate(String kind, int size) {
    ByteBuffer buffer =
        switch (kind) {
          case "pooled" -> MPI.newByteBuffer(size);
          case "direct" -> ByteBuffer.allocateDirect(size);
          default -> ByteBuffer.allocate(size);
        };
    return buffer.order(ByteOrder.nativeOrder());
  }

  /** Sends back what was received, having changed only its ends. */
  private void pingPong(Object buffer, ByteBuffer view, int rounds) throws MPIException {
    int size = view.capacity();
    view.put(0, (byte) 0).put(size - 1, (byte) 0);
    for (int i = 0; i < rounds; i++) {
      if (rank == 1) {
        WORLD.recv(buffer, size, MPI.BYTE, 0, 1);
      }
      view.put(0, (byte) (view.get(0) + 1)).put(size - 1, (byte) (view.get(size - 1) + 1));
      WORLD.send(buffer, size, MPI.BYTE, 1 - rank, 1);
      if (rank == 0) {
        WORLD.recv(buffer, size, MPI.BYTE, 1, 1);
      }
    }
    check(view.get(0) == (byte) (2 * rounds) && view.get(size - 1) == view.get(0));
  }

  /** Writes the whole buffer before each send, and reads it all after each receive. */
  private void touch(Object buffer, ByteBuffer view, int rounds) throws MPIException {
    int size = view.capacity();
    for (long hop = 0; hop < 2L * rounds; hop++) {
      if (hop % 2 == rank) {
        fill(view, hop);
        WORLD.send(buffer, size, MPI.BYTE, 1 - rank, 1);
      } else {
        WORLD.recv(buffer, size, MPI.BYTE, 1 - rank, 1);
        check(sum(view) == hop * (size / Long.BYTES));
      }
    }
  }

  private static void fill(ByteBuffer view, long value) {
    for (int at = 0, end = view.capacity(); at < end; at += Long.BYTES) {
      view.putLong(at, value);
    }
  }

  private static long sum(ByteBuffer view) {
    long sum = 0;
    for (int at = 0, end = view.capacity(); at < end; at += Long.BYTES) {
      sum += view.getLong(at);
    }
    return sum;
  }

  private void stream(ByteBuffer[] slots, int rounds) throws MPIException {
    Request[] requests = new Request[WINDOW];
    int size = slots[0].capacity();
    for (int i = 0; i < rounds; i++) {
      for (int k = 0; k < WINDOW; k++) {
        requests[k] =
            rank == 0
                ? WORLD.iSend(slots[k].putInt(0, i + k), size, MPI.BYTE, 1, 2)
                : WORLD.iRecv(slots[k], size, MPI.BYTE, 0, 2);
      }
      Request.waitAll(requests);
      check(slots[WINDOW - 1].getInt(0) == i + WINDOW - 1);
      if (rank == 0) {
        WORLD.recv(null, 0, MPI.BYTE, 1, 3);
      } else {
        WORLD.send(null, 0, MPI.BYTE, 0, 3);
      }
    }
  }

  private void allReduce(double[] in, double[] out, int rounds) throws MPIException {
    for (int i = 0; i < rounds; i++) {
      in[in.length - 1] = i;
      WORLD.allReduce(in, out, in.length, MPI.DOUBLE, MPI.SUM);
      check(out[in.length - 1] == (double) i * ranks);
    }
  }

  private void barriers(int rounds) throws MPIException {
    for (int i = 0; i < rounds; i++) {
      WORLD.barrier();
    }
  }

  /** Matches distinct tags in the opposite order to the one in which they were queued. */
  private void match(int tags, boolean posted, int rounds) throws MPIException {
    Request[] requests = new Request[tags];
    for (int i = 0; i < rounds; i++) {
      boolean first = (rank == 1) == posted;
      barriers(first ? 0 : 1);
      for (int tag = 0; tag < tags; tag++) {
        if (rank == 0) {
          WORLD.send(null, 0, MPI.BYTE, 1, tags - 1 - tag);
        } else {
          requests[tag] = WORLD.iRecv(null, 0, MPI.BYTE, 0, tag);
        }
      }
      barriers(first ? 1 : 0);
      if (rank == 1) {
        Request.waitAll(requests);
      }
      WORLD.barrier();
    }
  }

  private double idlePercent() throws Exception {
    WORLD.barrier();
    if (rank == 1) {
      Thread.sleep(3000);
      WORLD.send(null, 0, MPI.BYTE, 0, 0);
      return 0;
    }
    Duration before = processorTime();
    double start = MPI.wtime();
    WORLD.recv(null, 0, MPI.BYTE, 1, 0);
    return processorTime().minus(before).toNanos() / 1e7 / (MPI.wtime() - start);
  }

  private static Duration processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private double residentMebibytes() throws MPIException, IOException {
    passRoundTheRing();
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  /** Times a probe that finds nothing, while the other ranks sleep. */
  private double pollMicros() throws Exception {
    passRoundTheRing();
    if (rank != 0) {
      Thread.sleep(3000);
      return 0;
    }
    double best = Double.MAX_VALUE;
    for (double start = MPI.wtime(); MPI.wtime() - start < 2; ) {
      double before = MPI.wtime();
      for (int i = 0; i < 1000; i++) {
        check(WORLD.iProbe(1, 9) == null);
      }
      best = Math.min(best, (MPI.wtime() - before) * 1e3);
    }
    return best;
  }

  private void passRoundTheRing() throws MPIException {
    WORLD.sendRecv(
        null, 0, MPI.BYTE, (rank + 1) % ranks, 0, null, 0, MPI.BYTE, (rank + ranks - 1) % ranks, 0);
  }

  /** Returns the microseconds for each message: the median of some batches, after a warm-up. */
  private double timed(int messagesPerRound, Work work) throws MPIException {
    double[] elapsedAndRounds = {0, 1};
    double begin = MPI.wtime();
    // Ranks that share processors also share them for compiling.
    while (elapsedAndRounds[0] < WARM_UP_SECONDS * ranks / 2) {
      double start = MPI.wtime();
      work.run((int) elapsedAndRounds[1]);
      elapsedAndRounds[0] = MPI.wtime() - begin;
      elapsedAndRounds[1] *= MPI.wtime() - start < BATCH_SECONDS ? 2 : 1;
      WORLD.bcast(elapsedAndRounds, 2, MPI.DOUBLE, 0);
    }
    int rounds = (int) elapsedAndRounds[1];
    double[] micros = new double[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
      WORLD.barrier();
      double start = MPI.wtime();
      work.run(rounds);
      micros[batch] = (MPI.wtime() - start) * 1e6 / rounds / messagesPerRound;
    }
    Arrays.sort(micros);
    return micros[BATCHES / 2];
  }

  private void check(boolean holds) {
    if (!holds) {
      throw new IllegalStateException("rank " + rank + " received wrong data");
    }
  }
}
