package org.jbtl.cli.bench;

import java.util.Locale;
import mpi.Intracomm;
import mpi.MPIException;

/** What {@code jbtl bench} can measure. */
public enum Benchmark {
  LATENCY("half the round trip between the first and the last rank"),
  SSEND("as latency, with synchronous sends"),
  BSEND("as latency, with buffered sends"),
  ANYSOURCE("as latency, received from any source with any tag"),
  PROBE("as latency, with a probe before each receive"),
  BANDWIDTH("windows of 64 nonblocking sends from the first rank to the last"),
  RATE("windows of 64 nonblocking sends from the first rank to the last"),
  POSTED("as rate, received in the opposite order"),
  UNEXPECTED("as rate, received after all have arrived"),
  SENDRECV("a shift round the ring of ranks"),
  COLUMN("as sendrecv, of every 16th element"),
  HALO("a nonblocking exchange with both neighbours"),
  PERSISTENT("as halo, with persistent requests"),
  PUT("a put and a flush, from the first rank to the last"),
  GET("a get and a flush, from the first rank to the last"),
  ACCUMULATE("a sum and a flush, from each rank to the next"),
  FETCHOP("a fetch-and-add and a flush, from each rank to the next"),
  LOCK("a put under an exclusive lock, from each rank to the next"),
  FENCE("a put between two fences, from each rank to the next"),
  FILE("a collective write and read of interleaved blocks of 64 bytes"),
  BARRIER("all ranks, timed on the first"),
  SPLIT("a communicator made and freed"),
  BCAST("all ranks, with the root going round, timed on the first"),
  GATHER("all ranks, with the root going round, timed on the first"),
  SCATTER("all ranks, with the root going round, timed on the first"),
  REDUCE("a sum of doubles, with the root going round, timed on the first"),
  ALLREDUCE("a sum of doubles over all ranks, timed on the first"),
  IALLREDUCE("as allreduce, started and then waited for"),
  SCAN("a sum of doubles over the lower ranks, timed on the first"),
  REDUCESCATTER("a sum of doubles with a block for each rank, timed on the first"),
  ALLGATHER("all ranks, timed on the first"),
  ALLTOALL("all ranks, timed on the first");

  final String method;

  Benchmark(String method) {
    this.method = method;
  }

  /** Returns the size that all of its sizes are multiples of, or 0 if it has only one. */
  int granule() {
    return switch (this) {
      case BARRIER, SPLIT, FETCHOP -> 0;
      case FILE -> FileAccess.BLOCK_BYTES;
      case ACCUMULATE, REDUCE, ALLREDUCE, IALLREDUCE, SCAN, REDUCESCATTER -> Double.BYTES;
      default -> 1;
    };
  }

  Workload prepare(Case timed, Intracomm world) throws MPIException {
    return switch (this) {
      case LATENCY, SSEND, BSEND, ANYSOURCE, PROBE -> new PingPong(timed, world);
      case BANDWIDTH, RATE, POSTED, UNEXPECTED -> new Stream(timed, world);
      case SENDRECV, COLUMN -> new Shift(timed, world);
      case HALO, PERSISTENT -> new Halo(timed, world);
      case PUT, GET, ACCUMULATE, FETCHOP, LOCK, FENCE -> new WindowAccess(timed, world);
      case FILE -> new FileAccess(timed, world);
      default -> new Collective(timed, world);
    };
  }

  /** Returns the figure that sums up a result, in {@link #unit()}. */
  double headline(Result result) {
    return switch (this) {
      case BANDWIDTH -> result.megabytesPerSecond();
      case RATE -> 1 / result.median();
      default -> result.median();
    };
  }

  String unit() {
    return switch (this) {
      case BANDWIDTH -> "MB/s";
      case RATE -> "million messages/s";
      default -> "microseconds";
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
