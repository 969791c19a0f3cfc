package org.jbtl.cli.bench;

import java.util.Arrays;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One rank's part in one case: its memory, the step that is timed, and the check of the data. */
final class Workload implements AutoCloseable {
  private static final int WINDOW = 64;
  private static final int MOST_WINDOW_BYTES = 64 << 20;

  private final Comm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int ranks = world.getSize();
  private final int last = ranks - 1;
  private final Benchmark benchmark;
  private final int bytes;
  private final Object out;
  private final Object[] in;
  private final Request[] requests = new Request[WINDOW];
  private final @Nullable Win window;
  private int root;

  Workload(Case timed) throws MPIException {
    benchmark = timed.benchmark();
    bytes = timed.bytes();
    boolean doubles = benchmark == Benchmark.ALLREDUCE;
    boolean windowed = benchmark == Benchmark.BANDWIDTH || benchmark == Benchmark.RATE;
    boolean gathers = benchmark == Benchmark.ALLGATHER || benchmark == Benchmark.ALLTOALL;
    int all = gathers ? Math.multiplyExact(ranks, bytes) : bytes;
    out = timed.kind().allocate(benchmark == Benchmark.ALLTOALL ? all : bytes, doubles);
    in = new Object[windowed ? Math.clamp(MOST_WINDOW_BYTES / bytes, 1, WINDOW) : 1];
    Arrays.setAll(in, _ -> timed.kind().allocate(all, doubles));
    if (benchmark == Benchmark.PUT || benchmark == Benchmark.GET) {
      window = new Win(benchmark == Benchmark.PUT ? in[0] : out, bytes, 1, MPI.INFO_NULL, world);
      window.lockAll(0);
    } else {
      window = null;
    }
  }

  /** Returns how many messages or operations one step stands for. */
  int operationsPerStep() {
    return switch (benchmark) {
      case LATENCY -> 2;
      case BANDWIDTH, RATE -> WINDOW;
      default -> 1;
    };
  }

  void step() throws MPIException {
    switch (benchmark) {
      case LATENCY -> pingPong();
      case BANDWIDTH, RATE -> stream();
      case PUT, GET -> access();
      case BARRIER -> world.barrier();
      case BCAST -> {
        root = (root + 1) % ranks;
        world.bcast(rank == root ? out : in[0], bytes, MPI.BYTE, root);
      }
      case ALLREDUCE -> world.allReduce(out, in[0], bytes / Double.BYTES, MPI.DOUBLE, MPI.SUM);
      case ALLGATHER -> world.allGather(out, bytes, MPI.BYTE, in[0], bytes, MPI.BYTE);
      case ALLTOALL -> world.allToAll(out, bytes, MPI.BYTE, in[0], bytes, MPI.BYTE);
    }
  }

  /** Runs one step on fresh data, and checks every byte that this rank was to receive. */
  void validate(int seed) throws MPIException {
    Span source = Span.of(out);
    for (long at = 0; benchmark == Benchmark.ALLREDUCE && at < bytes; at += Double.BYTES) {
      source.putLong(at, Double.doubleToLongBits(pattern(seed, rank, at)));
    }
    if (benchmark != Benchmark.ALLREDUCE) {
      Span.copy(Span.of(pattern(seed, rank, 0, (int) source.size())), 0, source, 0, source.size());
    }
    world.barrier();
    step();
    world.barrier();
    switch (benchmark) {
      case LATENCY -> expectFrom(seed, rank == 0 ? last : rank == last ? 0 : -1);
      case BANDWIDTH, RATE, PUT -> expectFrom(seed, rank == last ? 0 : -1);
      case GET -> expectFrom(seed, rank == 0 ? last : -1);
      case BARRIER -> {}
      case BCAST -> expectFrom(seed, rank == root ? -1 : root);
      case ALLREDUCE -> expectSums(seed);
      case ALLGATHER, ALLTOALL -> {
        long offset = benchmark == Benchmark.ALLTOALL ? (long) rank * bytes : 0;
        for (int from = 0; from < ranks; from++) {
          expect(in[0], (long) from * bytes, pattern(seed, from, offset, bytes));
        }
      }
    }
  }

  @Override
  public void close() throws MPIException {
    if (window != null) {
      window.unlockAll();
      window.free();
    }
  }

  private void pingPong() throws MPIException {
    if (rank == 0) {
      world.send(out, bytes, MPI.BYTE, last, 0);
      world.recv(in[0], bytes, MPI.BYTE, last, 0);
    } else if (rank == last) {
      world.recv(in[0], bytes, MPI.BYTE, 0, 0);
      world.send(out, bytes, MPI.BYTE, 0, 0);
    }
  }

  private void stream() throws MPIException {
    if (rank != 0 && rank != last) {
      return;
    }
    for (int i = 0; i < WINDOW; i++) {
      requests[i] =
          rank == 0
              ? world.iSend(out, bytes, MPI.BYTE, last, 0)
              : world.iRecv(in[i % in.length], bytes, MPI.BYTE, 0, 0);
    }
    Request.waitAll(requests);
    if (rank == 0) {
      world.recv(null, 0, MPI.BYTE, last, 1);
    } else {
      world.send(null, 0, MPI.BYTE, 0, 1);
    }
  }

  private void access() throws MPIException {
    if (rank != 0 || window == null) {
      return;
    }
    if (benchmark == Benchmark.PUT) {
      window.put(out, bytes, MPI.BYTE, last, 0, bytes, MPI.BYTE);
    } else {
      window.get(in[0], bytes, MPI.BYTE, last, 0, bytes, MPI.BYTE);
    }
    window.flush(last);
  }

  private void expectFrom(int seed, int from) {
    if (from >= 0) {
      byte[] expected = pattern(seed, from, 0, bytes);
      for (Object buffer : in) {
        expect(buffer, 0, expected);
      }
    }
  }

  private void expectSums(int seed) {
    Span sums = Span.of(in[0]);
    for (long at = 0; at < bytes; at += Double.BYTES) {
      double sum = 0;
      for (int from = 0; from < ranks; from++) {
        sum += pattern(seed, from, at);
      }
      if (Double.longBitsToDouble(sums.getLong(at)) != sum) {
        throw wrongData(at);
      }
    }
  }

  private void expect(Object buffer, long offset, byte[] expected) {
    byte[] actual = new byte[expected.length];
    Span.copy(Span.of(buffer), offset, Span.of(actual), 0, actual.length);
    int wrong = Arrays.mismatch(actual, expected);
    if (wrong >= 0) {
      throw wrongData(offset + wrong);
    }
  }

  private IllegalStateException wrongData(long offset) {
    return new IllegalStateException(
        benchmark + " of " + bytes + " bytes gave rank " + rank + " wrong data at byte " + offset);
  }

  private static byte[] pattern(int seed, int from, long offset, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = pattern(seed, from, offset + i);
    }
    return bytes;
  }

  private static byte pattern(int seed, int from, long at) {
    return (byte) (at % 251 + 17L * from + 59L * seed);
  }
}
