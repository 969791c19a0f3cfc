package org.jbtl.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi.Win;
import org.jbtl.mpool.Span;

/** One thread's share of an epoch. Every rank draws the same plan, and its own kinds of memory. */
final class Traffic {
  private static final int STEPS = 8;
  private static final int BURST = 6;
  private static final int LARGEST_SHIFT = 17;

  private final Intracomm comm;
  private final int rank;
  private final int ranks;
  private final Random plan;
  private final Random own;

  Traffic(Intracomm comm, long seed) throws MPIException {
    this.comm = comm;
    this.rank = comm.getRank();
    this.ranks = comm.getSize();
    this.plan = new Random(new SplittableRandom(seed).nextLong());
    this.own = new Random(plan.nextLong() + rank);
  }

  void run() throws MPIException {
    for (int step = 0; step < STEPS; step++) {
      long seed = plan.nextLong();
      switch (plan.nextInt(5)) {
        case 0, 1 -> exchange(seed);
        case 2 -> broadcastAndSum(seed);
        case 3 -> allToAll(seed);
        default -> oneSided(seed);
      }
    }
  }

  /** Sends a burst to every rank, and takes all that comes by wildcards, in each sender's order. */
  private void exchange(long seed) throws MPIException {
    int[] sizes = new int[BURST];
    Arrays.setAll(sizes, _ -> size());
    List<Request> sends = new ArrayList<>();
    for (int tag = 0; tag < BURST; tag++) {
      for (int to = 0; to < ranks; to++) {
        Object data = holding(pattern(seed + tag, rank, sizes[tag]));
        sends.add(
            own.nextInt(4) == 0
                ? comm.isSend(data, sizes[tag], MPI.BYTE, to, tag)
                : comm.iSend(data, sizes[tag], MPI.BYTE, to, tag));
      }
    }
    int room = Arrays.stream(sizes).max().orElseThrow();
    int[] next = new int[ranks];
    for (int i = 0; i < BURST * ranks; i++) {
      int wanted = own.nextInt(ranks);
      Object into = memory(room);
      Status status =
          comm.recv(
              into,
              room,
              MPI.BYTE,
              next[wanted] < BURST && own.nextBoolean() ? wanted : MPI.ANY_SOURCE,
              MPI.ANY_TAG);
      int tag = next[status.getSource()]++;
      assertThat(status.getTag()).isEqualTo(tag);
      assertThat(status.getCount(MPI.BYTE)).isEqualTo(sizes[tag]);
      expect(into, 0, Arrays.copyOf(pattern(seed + tag, status.getSource(), sizes[tag]), room));
    }
    Request.waitAll(sends.toArray(new Request[0]));
    comm.barrier();
  }

  private void broadcastAndSum(long seed) throws MPIException {
    int root = plan.nextInt(ranks);
    byte[] expected = pattern(seed, root, size());
    Object data = rank == root ? holding(expected) : memory(expected.length);
    Request broadcast = comm.iBcast(data, expected.length, MPI.BYTE, root);
    long[] values = new long[size() / Long.BYTES];
    long[] sums = new long[values.length];
    Arrays.setAll(values, i -> seed * i + rank);
    Arrays.setAll(sums, i -> seed * i * ranks + ranks * (ranks - 1L) / 2);
    comm.allReduce(values, values.length, MPI.LONG, MPI.SUM);
    broadcast.waitFor();
    expect(data, 0, expected);
    assertThat(Arrays.mismatch(values, sums)).isEqualTo(-1);
  }

  private void allToAll(long seed) throws MPIException {
    int size = size();
    Object into = memory(size * ranks);
    comm.allToAll(holding(pattern(seed, rank, size * ranks)), size, MPI.BYTE, into, size, MPI.BYTE);
    for (int from = 0; from < ranks; from++) {
      expect(
          into,
          (long) from * size,
          Arrays.copyOfRange(pattern(seed, from, size * ranks), rank * size, (rank + 1) * size));
    }
  }

  private void oneSided(long seed) throws MPIException {
    int size = size();
    int next = (rank + 1) % ranks;
    Object exposed = own.nextBoolean() ? MPI.newByteBuffer(size + 1) : new byte[size + 1];
    Win window = new Win(exposed, size + 1, 1, MPI.INFO_NULL, comm);
    window.fence(0);
    window.put(holding(pattern(seed, rank, size)), size, MPI.BYTE, next, 1, size, MPI.BYTE);
    window.accumulate(new byte[] {1}, 1, MPI.BYTE, 0, 0, 1, MPI.BYTE, MPI.SUM);
    window.fence(MPI.MODE_NOSUCCEED);
    expect(exposed, 0, new byte[] {(byte) (rank == 0 ? ranks : 0)});
    Object back = memory(size);
    window.lock(MPI.LOCK_EXCLUSIVE, next, 0);
    window.get(back, size, MPI.BYTE, next, 1, size, MPI.BYTE);
    window.unlock(next);
    expect(back, 0, pattern(seed, rank, size));
    window.free();
  }

  private int size() {
    return plan.nextInt(1 << plan.nextInt(LARGEST_SHIFT + 1));
  }

  /** Nothing is reused, which keeps the collector busy and recycles addresses under the caches. */
  private Object memory(int size) {
    return switch (own.nextInt(5)) {
      case 0 -> new byte[size];
      case 1 -> new long[size / Long.BYTES + 1];
      case 2 -> ByteBuffer.allocateDirect(size);
      case 3 -> Arena.ofAuto().allocate(size);
      default -> MPI.newByteBuffer(size);
    };
  }

  private Object holding(byte[] bytes) {
    Object memory = memory(bytes.length);
    Span.copy(Span.of(bytes), 0, Span.of(memory), 0, bytes.length);
    return memory;
  }

  private static void expect(Object memory, long offset, byte[] expected) {
    byte[] actual = new byte[expected.length];
    Span.copy(Span.of(memory), offset, Span.of(actual), 0, actual.length);
    assertThat(Arrays.mismatch(actual, expected))
        .as("first wrong byte of %d", actual.length)
        .isEqualTo(-1);
  }

  private static byte[] pattern(long seed, int from, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed * 31 + from).nextBytes(bytes);
    return bytes;
  }
}
