package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.junit.jupiter.api.Test;

/** A call that looks like an earlier one is still checked, and moves its own data. */
class RepeatedCollectiveTest {
  @Test
  void aRepeatedCallIsCheckedLikeTheFirst() {
    MpiJob.run(
        2,
        () -> {
          tooShortOrMistypedBuffersAreRefused();
          aReadOnlyBufferIsRefused();
          aFreedTypeIsRefused();
          oneArrayMayBecomeBothBuffers();
          moreCallsThanTheCacheHoldsKeepTheirOwnPlans();
          twoMayBePendingAtOnce();
          countsMayChangeInTheSameArrays();
        });
  }

  /** The user function runs while rank 0's second allreduce waits for its message. */
  @Test
  void callsFromAUserFunctionLeaveTheWaitingCallAlone() {
    MpiJob.run(
        2,
        () -> {
          Nesting nesting = new Nesting();
          Intracomm other = COMM_WORLD.dup();
          int[] sum = new int[2];
          COMM_WORLD.allReduce(new int[] {1, 2}, sum, 2, MPI.INT, MPI.SUM);
          if (COMM_WORLD.getRank() == 1) {
            Thread.sleep(3);
          }
          Request pending = other.iAllReduce(ints(1), ints(1), 1, MPI.INT, new Op(nesting, true));
          if (COMM_WORLD.getRank() == 1) {
            Thread.sleep(3);
          }
          COMM_WORLD.allReduce(new int[] {3, 4}, sum, 2, MPI.INT, MPI.SUM);
          pending.waitFor();
          assertThat(sum).containsExactly(6, 8);
          assertThat(nesting.calls).isEqualTo(1);
        });
  }

  private static final class Nesting extends UserFunction {
    int calls;

    @Override
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type)
        throws MPIException {
      for (int length = 1; length < 20; length++) {
        COMM_SELF.allReduce(new int[length], new int[length], length, MPI.INT, MPI.SUM);
      }
      calls++;
    }
  }

  private static void tooShortOrMistypedBuffersAreRefused() throws MPIException {
    int[] sum = new int[2];
    COMM_WORLD.allReduce(new int[] {1, 2}, sum, 2, MPI.INT, MPI.SUM);
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allReduce(new int[1], sum, 2, MPI.INT, MPI.SUM));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allReduce(sum, new int[1], 2, MPI.INT, MPI.SUM));
    raises(MPI.ERR_TYPE, () -> COMM_WORLD.allReduce(new float[2], sum, 2, MPI.INT, MPI.SUM));
    COMM_WORLD.allReduce(new int[] {3, 4}, sum, 2, MPI.INT, MPI.MAX);
    assertThat(sum).containsExactly(3, 4);
  }

  private static void aReadOnlyBufferIsRefused() throws MPIException {
    COMM_WORLD.allGather(ints(1), 1, MPI.INT, ints(2), 1, MPI.INT);
    IntBuffer readOnly = ints(2).asReadOnlyBuffer();
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allGather(ints(1), 1, MPI.INT, readOnly, 1, MPI.INT));
  }

  private static void aFreedTypeIsRefused() throws MPIException {
    Datatype pair = Datatype.createContiguous(2, MPI.INT);
    pair.commit();
    COMM_WORLD.bcast(new int[2], 1, pair, 0);
    pair.free();
    raises(MPI.ERR_TYPE, () -> COMM_WORLD.bcast(new int[2], 1, pair, 0));
  }

  private static void oneArrayMayBecomeBothBuffers() throws MPIException {
    int rank = COMM_WORLD.getRank();
    COMM_WORLD.allToAll(new int[2], 1, MPI.INT, new int[2], 1, MPI.INT);
    int[] both = {10 * rank, 10 * rank + 1};
    COMM_WORLD.allToAll(both, 1, MPI.INT, both, 1, MPI.INT);
    assertThat(both).containsExactly(rank, 10 + rank);
  }

  private static void moreCallsThanTheCacheHoldsKeepTheirOwnPlans() throws MPIException {
    for (int call = 0; call < 400; call++) {
      int length = 1 + call / 2 % 20;
      int[] sum = new int[length + 1];
      sum[length - 1] = call;
      sum[length] = -1;
      COMM_WORLD.allReduce(sum, length, MPI.INT, MPI.SUM);
      assertThat(sum).endsWith(2 * call, -1);
    }
  }

  private static void twoMayBePendingAtOnce() throws MPIException {
    IntBuffer[] sums = {ints(1), ints(1), ints(1)};
    Request[] requests = new Request[sums.length];
    COMM_WORLD.iAllReduce(ints(1), sums[0], 1, MPI.INT, MPI.SUM).waitFor();
    for (int i = 0; i < sums.length; i++) {
      requests[i] = COMM_WORLD.iAllReduce(ints(1).put(0, i + 1), sums[i], 1, MPI.INT, MPI.SUM);
    }
    Request.waitAll(requests);
    assertThat(sums).extracting(sum -> sum.get(0)).containsExactly(2, 4, 6);
  }

  private static void countsMayChangeInTheSameArrays() throws MPIException {
    int rank = COMM_WORLD.getRank();
    int[] counts = {1, 1};
    int[] places = {0, 0};
    for (int call = 0; call < 100; call++) {
      places[1] = 1 + call / 3 % 4;
      int[] all = new int[6];
      COMM_WORLD.allGatherv(new int[] {call + rank}, 1, MPI.INT, all, counts, places, MPI.INT);
      int[] expected = {call, 0, 0, 0, 0, 0};
      expected[places[1]] = call + 1;
      assertThat(all).isEqualTo(expected);
    }
    int[] tooShort = new int[places[1]];
    raises(
        MPI.ERR_BUFFER,
        () -> COMM_WORLD.allGatherv(new int[1], 1, MPI.INT, tooShort, counts, places, MPI.INT));
  }

  private static IntBuffer ints(int count) {
    return ByteBuffer.allocateDirect(Integer.BYTES * count)
        .order(ByteOrder.nativeOrder())
        .asIntBuffer();
  }
}
